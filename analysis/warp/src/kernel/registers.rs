//! The values that are live at once, from which `allocation` estimates a kernel's registers.
//!
//! The runs tell which values need a register at all: constants and arguments do not.

use super::fragments;
use std::collections::BTreeMap;

use gpulint_ir::{
    BinaryOp, Callee, ComputeClass, FunctionId, FunctionRole, Instruction, ObjectId, Op, Operand,
    Register, SiteId, Type,
};
use rustc_hash::FxHashMap;

use super::allocation::{self, RegisterModel};
use super::{Kernel, Run};
use crate::facts::{KernelFacts, Place, RegisterEstimate};
use crate::routine::Routine;
use crate::trace::RegisterClass;

/// How deep the calls are followed.
const MOST_DEPTH: usize = 64;

pub(super) fn estimate(kernel: &Kernel, runs: &[Run], facts: &KernelFacts) -> RegisterEstimate {
    let live_shares = fragments::live_shares(&runs[0].trace);
    let mut pressure = Pressure {
        kernel,
        runs,
        facts,
        has_library_code: kernel.program.has_library_code(),
        live_shares,
        peaks: FxHashMap::default(),
    };
    let by_site = pressure.by_site(kernel.entry, 0);
    let (live, peak) = by_site.values().max_by_key(|peak| peak.0).cloned().unwrap_or_default();
    let features = allocation::features(kernel, &runs[0].trace, live);
    let live = by_site.into_iter().map(|(site, (live, _))| (vec![site], live)).collect();
    RegisterEstimate { count: RegisterModel::FITTED.registers(&features), features, peak, live }
}

/// The live words at a point, and the place inside the calls made there where that peak is.
type Peak = (u32, Place);

struct Pressure<'a> {
    kernel: &'a Kernel<'a>,
    runs: &'a [Run],
    facts: &'a KernelFacts,
    has_library_code: bool,
    live_shares: FxHashMap<ObjectId, f64>,
    peaks: FxHashMap<FunctionId, Peak>,
}

impl Pressure<'_> {
    fn peak(&mut self, id: FunctionId, depth: usize) -> Peak {
        if !self.peaks.contains_key(&id) && depth < MOST_DEPTH {
            // A recursive call finds this empty entry.
            self.peaks.insert(id, Peak::default());
            let peak = self.by_site(id, depth).into_values().max_by_key(|peak| peak.0);
            self.peaks.insert(id, peak.unwrap_or_default());
        }
        self.peaks.get(&id).cloned().unwrap_or_default()
    }

    fn by_site(&mut self, id: FunctionId, depth: usize) -> BTreeMap<SiteId, Peak> {
        let mut sites: BTreeMap<SiteId, Peak> = BTreeMap::new();
        let has_run = self.runs.iter().any(|run| !run.trace.held[id.index()].is_empty());
        let Some(routine) = self.kernel.routines.get(id).filter(|_| has_run) else { return sites };
        let words: Vec<u32> = (0..routine.function.registers.len())
            .map(|index| self.words(id, routine, Register::new(index)))
            .collect();
        let objects = self.object_ranges(routine);
        let mut live = LiveSet { is_live: vec![false; words.len()], words, total: 0 };
        for block in routine.flow.blocks() {
            let contents = routine.function.block(block);
            live.total = 0;
            for next in contents.terminator.successors() {
                routine.live_in(next).iter().for_each(|&register| live.insert(register));
            }
            for (index, instruction) in contents.instructions.iter().enumerate().rev() {
                let point = (routine.flow.position[block.index()], index);
                let in_objects: u32 = objects
                    .iter()
                    .filter(|range| range.first <= point && point <= range.last)
                    .map(|range| range.words)
                    .sum();
                let after = live.total;
                instruction.op.outputs().iter().for_each(|&register| live.remove(register));
                let (inside, mut place) = self.inside(instruction, depth);
                // A library's layers hand the same few values on, in new wrappers.
                let total = match routine.function.role {
                    FunctionRole::Library => (after.max(live.total) + in_objects).max(inside),
                    _ => after.max(live.total + inside) + in_objects,
                };
                if sites.get(&instruction.site).is_none_or(|known| known.0 < total) {
                    place.insert(0, instruction.site);
                    sites.insert(instruction.site, (total, place));
                }
                instruction.op.for_each_input(|operand| {
                    if let Operand::Register(register) = *operand {
                        live.insert(register);
                    }
                });
            }
            routine.live_in(block).iter().for_each(|&register| live.remove(register));
        }
        sites
    }

    /// What an instruction needs while it runs.
    fn inside(&mut self, instruction: &Instruction, depth: usize) -> Peak {
        match &instruction.op {
            Op::Call(call) => match call.callee {
                Callee::Value(Operand::Function(callee)) => self.peak(callee, depth + 1),
                _ => Peak::default(),
            },
            Op::Compute { class: ComputeClass::Library, .. } => (4, Place::new()),
            Op::Binary {
                op: BinaryOp::Div | BinaryOp::Rem,
                ty,
                right: Operand::Register(_),
                ..
            } => (ty.bytes(), Place::new()),
            _ => Peak::default(),
        }
    }

    fn words(&self, id: FunctionId, routine: Routine, register: Register) -> u32 {
        let held = self
            .runs
            .iter()
            .filter_map(|run| run.trace.held[id.index()].get(register.index()))
            .max();
        match (held, routine.function.type_of(register)) {
            (None | Some(RegisterClass::Free), _) | (_, Type::Bool) => 0,
            (Some(RegisterClass::Data), ty) => ty.bytes().div_ceil(4),
            // A layout's arithmetic folds into the addresses that the user's tensors hold.
            _ if routine.function.role == FunctionRole::Library => 0,
            (Some(RegisterClass::SharedAddress | RegisterClass::Uniform), _) => 1,
            (Some(RegisterClass::PerThread), ty) => ty.bytes().div_ceil(4),
        }
    }

    fn object_words(&self, routine: Routine, object: ObjectId) -> Option<u32> {
        let bytes = self
            .runs
            .iter()
            .filter_map(|run| run.trace.varying_bytes.get(&object))
            .max_by_key(|bytes| bytes.all)?;
        let program = self.kernel.program;
        let words = |bytes: u64| bytes.div_ceil(4).min(1024) as u32;
        if !self.has_library_code {
            return Some(words(bytes.all));
        }
        let data = f64::from(words(bytes.data)) * self.live_shares.get(&object).unwrap_or(&1.0);
        let is_own = routine.function.role != FunctionRole::Library
            && !program.object(object).name.is_empty();
        // Of the indices in a tensor or a tiled copy, one address remains.
        let indices = match program.object(object).dimensions.is_empty() {
            true => words(bytes.all - bytes.data).min(2),
            false => words(bytes.all - bytes.data),
        };
        Some(data.ceil() as u32 + if is_own { indices } else { 0 })
    }

    /// A local array or struct is live from its first use to its last, and through the loops that
    /// only one of the two is in.
    fn object_ranges(&self, routine: Routine) -> Vec<ObjectRange> {
        let flow = routine.flow;
        let mut uses: FxHashMap<ObjectId, [(usize, usize); 2]> = FxHashMap::default();
        for block in flow.blocks() {
            for (index, instruction) in
                routine.function.block(block).instructions.iter().enumerate()
            {
                let point = (flow.position[block.index()], index);
                instruction.op.for_each_input(|&operand| {
                    if let Operand::Object(object) = routine.root_of(operand) {
                        uses.entry(object).or_insert([point; 2])[1] = point;
                    }
                });
            }
        }
        let range = |object: &ObjectId| {
            let [mut first, mut last] = *uses.get(object)?;
            let is_in_memory = self.facts.local_arrays.iter().any(|array| array.object == *object);
            let words = self.object_words(routine, *object).filter(|_| !is_in_memory)?;
            for each in &flow.loops {
                let steps = flow.position[each.header.index()]..each.end;
                match (steps.contains(&first.0), steps.contains(&last.0)) {
                    (true, false) => first = first.min((steps.start, 0)),
                    (false, true) => last = last.max((steps.end, 0)),
                    _ => {}
                }
            }
            Some(ObjectRange { first, last, words })
        };
        routine.function.locals.iter().filter_map(range).filter(|range| range.words > 0).collect()
    }
}

/// The registers that are live at one point of a function.
struct LiveSet {
    is_live: Vec<bool>,
    /// The size of each register, and the sum over the live ones.
    words: Vec<u32>,
    total: u32,
}

impl LiveSet {
    fn insert(&mut self, register: Register) {
        if !std::mem::replace(&mut self.is_live[register.index()], true) {
            self.total += self.words[register.index()];
        }
    }

    fn remove(&mut self, register: Register) {
        if std::mem::replace(&mut self.is_live[register.index()], false) {
            self.total -= self.words[register.index()];
        }
    }
}

struct ObjectRange {
    /// A step and an instruction in it.
    first: (usize, usize),
    last: (usize, usize),
    words: u32,
}
