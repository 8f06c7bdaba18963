//! Expressions on `float` data that a `double` literal takes to double precision.
//!
//! This reads the IR, not the terms, because it must tell a literal from a `double` variable.

use std::collections::BTreeSet;

use gpulint_ir::{ComputeClass, Instruction, Op, Operand, SiteId, Type};
use rustc_hash::FxHashMap;

use crate::facts::Place;
use crate::kernel::Kernel;
use crate::routine::Routine;
use crate::trace::{At, EventKind, Trace};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Promotion {
    /// The whole expression.
    pub place: Place,
    /// Where its result is rounded or compared.
    pub narrowed: Place,
    /// Its `double` constants.
    pub literals: Vec<SiteId>,
    /// Its double-precision operations.
    pub operations: u32,
}

/// What a `double` expression is made of. One with `double` data has none.
#[derive(Default)]
struct Composition {
    literals: Vec<SiteId>,
    has_float_data: bool,
    /// Whether some literal would change as a `float`.
    is_inexact: bool,
    operations: u32,
}

impl Composition {
    fn with(mut self, part: Self) -> Self {
        self.literals.extend(part.literals);
        self.has_float_data |= part.has_float_data;
        self.is_inexact |= part.is_inexact;
        self.operations += part.operations;
        self
    }
}

pub(super) fn gather(kernel: &Kernel, trace: &Trace) -> Vec<Promotion> {
    let has_doubles =
        |id| kernel.program.function(id).registers.iter().any(|register| register.ty == Type::F64);
    let with_doubles: Vec<bool> =
        trace.frames.iter().map(|frame| has_doubles(frame.function)).collect();
    let blocks = trace.events.iter().filter_map(|event| match event.kind {
        EventKind::Block(block) if with_doubles[event.at.frame.index()] => {
            Some((event.at.frame, block))
        }
        _ => None,
    });
    let mut found = Vec::new();
    let mut functions = FxHashMap::default();
    for (frame, block) in blocks.collect::<BTreeSet<_>>() {
        let id = trace.frames[frame.index()].function;
        let Some(routine) = kernel.routines.get(id) else { continue };
        let expressions = &*functions.entry(id).or_insert_with(|| Expressions::new(routine));
        for instruction in &routine.function.block(block).instructions {
            // The expression ends where its result is narrowed again, or compared.
            let (composition, site) = match instruction.op {
                Op::Convert { to, from, ty: Type::F64, implicit: true, .. }
                    if routine.function.type_of(to) != Type::F64 =>
                {
                    (expressions.composition(from, 0), expressions.site(from))
                }
                Op::Binary { op, ty: Type::F64, left, right, .. } if op.is_comparison() => {
                    (expressions.combine(&[left, right], 1, 0), None)
                }
                _ => continue,
            };
            // The compiler does one operation with an exact literal in single precision.
            let is_costly = |composition: &Composition| {
                composition.has_float_data
                    && !composition.literals.is_empty()
                    && composition.operations + u32::from(composition.is_inexact) > 1
            };
            if let Some(Composition { literals, operations, .. }) = composition.filter(is_costly) {
                found.push(Promotion {
                    place: trace.place(At { frame, site: site.unwrap_or(instruction.site) }),
                    narrowed: trace.place(At { frame, site: instruction.site }),
                    literals,
                    operations,
                });
            }
        }
    }
    found
}

struct Expressions<'a> {
    routine: Routine<'a>,
    /// The definitions of each `double` temporary. That of `?:` has one in each arm.
    definitions: FxHashMap<Operand, Vec<&'a Instruction>>,
}

impl<'a> Expressions<'a> {
    fn new(routine: Routine<'a>) -> Self {
        let mut definitions: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for instruction in routine.function.instructions() {
            for &to in instruction.op.outputs() {
                let info = &routine.function.registers[to.index()];
                if info.ty == Type::F64 && info.name.is_none() {
                    definitions.entry(Operand::Register(to)).or_default().push(instruction);
                }
            }
        }
        Self { routine, definitions }
    }

    fn site(&self, operand: Operand) -> Option<SiteId> {
        match self.definitions.get(&operand)?[..] {
            [only] => Some(only.site),
            _ => None,
        }
    }

    fn composition(&self, operand: Operand, depth: u32) -> Option<Composition> {
        let Operand::Register(register) = operand else { return Some(Composition::default()) };
        if self.routine.function.type_of(register) != Type::F64 {
            return Some(Composition::default());
        }
        let arms = self.definitions.get(&operand).filter(|arms| arms.len() <= 2 && depth < 64)?;
        arms.iter()
            .try_fold(Composition::default(), |whole, arm| Some(whole.with(self.of(arm, depth)?)))
    }

    fn of(&self, definition: &Instruction, depth: u32) -> Option<Composition> {
        match definition.op {
            Op::Move { from: Operand::Float(bits), .. } => {
                let number = f64::from_bits(bits);
                Some(Composition {
                    literals: vec![definition.site],
                    is_inexact: f64::from(number as f32) != number,
                    ..Composition::default()
                })
            }
            Op::Move { from, .. } | Op::Unary { from, .. } => self.composition(from, depth + 1),
            Op::Convert { ty, implicit: true, .. } if ty != Type::F64 => {
                Some(Composition { has_float_data: ty.is_float(), ..Composition::default() })
            }
            Op::Binary { left, right, .. } => self.combine(&[left, right], 1, depth),
            Op::Select { then, otherwise, .. } => self.combine(&[then, otherwise], 0, depth),
            Op::Compute { ref inputs, class, .. } => {
                self.combine(inputs, if class == ComputeClass::Library { 2 } else { 1 }, depth)
            }
            _ => None,
        }
    }

    fn combine(&self, operands: &[Operand], operations: u32, depth: u32) -> Option<Composition> {
        let (mut whole, mut is_constant) = (Composition::default(), true);
        for &operand in operands {
            let part = self.composition(operand, depth + 1)?;
            is_constant &= part.operations == 0
                && !part.has_float_data
                && (!part.literals.is_empty() || !matches!(operand, Operand::Register(_)));
            whole = whole.with(part);
        }
        whole.operations += if is_constant { 0 } else { operations };
        Some(whole)
    }
}
