//! Which bytes of a small struct a function reads. The compiler loads no others: of
//! `float4 p = points[i]`, a kernel that uses only `p.x` fetches four bytes.

use std::ops::Range;

use gpulint_ir::{Function, ObjectId, Op, Operand, Program, Register};
use rustc_hash::FxHashMap;

use crate::trace::WIDEST_ACCESS;

/// For each struct that is only copied into and read field by field, the aligned bytes to fetch.
pub(super) fn read_bytes(
    program: &Program,
    function: &Function,
) -> FxHashMap<ObjectId, Range<u64>> {
    let is_small =
        |id: &&ObjectId| program.object(**id).size.is_some_and(|size| size <= WIDEST_ACCESS.into());
    let mut read: FxHashMap<ObjectId, Option<Range<u64>>> =
        function.locals.iter().filter(is_small).map(|&id| (id, None)).collect();
    let mut fields: FxHashMap<Register, (ObjectId, u64)> = FxHashMap::default();
    for block in &function.blocks {
        let field_at = |fields: &FxHashMap<_, _>, operand| match operand {
            Operand::Object(object) => Some((object, 0)),
            Operand::Register(register) => fields.get(&register).copied(),
            _ => None,
        };
        let mut escaped = Vec::new();
        for instruction in &block.instructions {
            match instruction.op {
                Op::Index {
                    to,
                    base: Operand::Object(object),
                    index: Operand::Int(offset @ 0..16),
                    scale: 1,
                    ..
                } => {
                    fields.insert(to, (object, offset as u64));
                }
                Op::Load { ref to, access } => {
                    let Some((object, start)) = field_at(&fields, access.address) else { continue };
                    let end = start + u64::from(access.ty.bytes()) * to.len() as u64;
                    if let Some(hull) = read.get_mut(&object) {
                        let known = hull.take().unwrap_or(start..end);
                        *hull = Some(known.start.min(start)..known.end.max(end));
                    }
                }
                Op::Copy { to, from, .. } if matches!(to.address, Operand::Object(_)) => {
                    escaped.extend(field_at(&fields, from.address));
                }
                ref op => op.for_each_input(|&operand| escaped.extend(field_at(&fields, operand))),
            }
        }
        escaped.extend(block.terminator.input().and_then(|operand| field_at(&fields, operand)));
        for (object, _) in escaped {
            read.remove(&object);
        }
    }
    let aligned = |hull: Range<u64>| {
        let width = ((hull.start ^ (hull.end - 1)) + 1).next_power_of_two();
        let start = hull.start / width * width;
        start..start + width
    };
    read.into_iter()
        .filter_map(|(object, hull)| Some((object, aligned(hull.filter(|hull| !hull.is_empty())?))))
        .collect()
}
