//! The addresses that shared memory has on the GPU.
//!
//! Descriptors and the addresses of other blocks are computed from their bits, so the run for a replay
//! gives each variable a real address.

use gpulint_ir::{ObjectId, Program, Space};

/// An address holds the rank of its block above these bits.
pub(crate) const RANK_SHIFT: u32 = 24;
pub(crate) const OFFSET_BITS: i64 = (1 << RANK_SHIFT) - 1;
/// The system's own bytes come first. The widest swizzle repeats after as many.
const RESERVED: u64 = 1024;

#[derive(Clone, Debug)]
pub(crate) struct SharedWindow {
    /// Sorted by address, with dynamic shared memory last.
    starts: Vec<(i64, ObjectId)>,
}

impl SharedWindow {
    pub fn of(program: &Program) -> Self {
        let objects =
            || program.objects.iter().enumerate().filter(|it| it.1.space == Space::Shared);
        let fixed = objects().filter(|it| !it.1.is_dynamic);
        let mut end = RESERVED;
        let starts = fixed.chain(objects().find(|it| it.1.is_dynamic)).map(|(index, object)| {
            let align = if object.is_dynamic { RESERVED } else { object.align.max(16).into() };
            let start = end.next_multiple_of(align).min(OFFSET_BITS as u64);
            end = start + object.size.unwrap_or(RESERVED).min(OFFSET_BITS as u64);
            (start as i64, ObjectId::new(index))
        });
        Self { starts: starts.collect() }
    }

    pub fn start_of(&self, object: ObjectId) -> Option<i64> {
        self.starts.iter().find(|each| each.1 == object).map(|each| each.0)
    }

    /// The variable that an address lies in or after, and the bytes from its start.
    pub fn locate(&self, address: i64) -> Option<(ObjectId, i64)> {
        let offset = address & OFFSET_BITS;
        let (start, object) = self.starts.iter().rfind(|each| each.0 <= offset)?;
        Some((*object, offset - start))
    }
}
