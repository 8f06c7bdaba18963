//! Launches that no run from an entry gets to.
//!
//! A launcher may be called through a table, by a thread or a callback, or with a mode that this
//! program happens not to pass. Run by itself, it still tells the block that its kernel is meant for.

use gpulint_ir::{
    Block, BlockId, BranchKind, Callee, Function, FunctionId, FunctionRole, KernelId, Op, Operand,
    Program, Terminator,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{HostFacts, LaunchFacts, OptIn, facts_of};
use crate::machine::run_host;
use crate::routine::Routines;

/// In a program with more instances than this, one launched instance stands for its kernel.
const MOST_INSTANCES: usize = 48;

/// Adds the launches of the instances that `facts` has none of.
pub(super) fn add_launches<'a>(routines: &'a Routines<'a>, facts: &mut HostFacts) {
    let program = routines.program;
    let wanted = unlaunched(program, facts);
    let launchers = if wanted.is_empty() { Vec::new() } else { launchers(program, &wanted) };
    if launchers.is_empty() {
        return;
    }
    let mut open = FxHashSet::default();
    for (number, function) in program.functions.iter().enumerate() {
        let id = FunctionId::new(number);
        let blocks = guards(function, &wanted, program.entries.contains(&id));
        open.extend(blocks.into_iter().map(|block| (id, BlockId::new(block))));
    }
    let entries: Vec<_> = launchers.into_iter().map(|id| (id, &[][..])).collect();
    let more = facts_of(program, run_host(routines, &entries, &open), &[]);
    let found = more.launches.iter().filter(|launch| wanted.contains(&launch.kernel));
    facts.launches.extend(found.map(with_unknown_caller));
}

/// The caller is unknown, and may check errors or opt in to shared memory itself, so neither is reported.
/// It may also pass a constant for a size.
fn with_unknown_caller(launch: &LaunchFacts) -> LaunchFacts {
    LaunchFacts {
        is_definite: false,
        is_conditional: true,
        is_checked: true,
        shared_opt_in: OptIn::Unknown,
        cluster_opt_in: OptIn::Unknown,
        quotients: Vec::new(),
        unchecked: launch.unchecked.iter().filter(|size| !size.is_argument).cloned().collect(),
        ..launch.clone()
    }
}

fn unlaunched(program: &Program, facts: &HostFacts) -> FxHashSet<KernelId> {
    let key = |id: KernelId| {
        (&program.kernels[id.index()].name, (program.kernels.len() <= MOST_INSTANCES).then_some(id))
    };
    let launched: FxHashSet<_> = facts.launches.iter().map(|launch| key(launch.kernel)).collect();
    (0..program.kernels.len())
        .map(KernelId::new)
        .filter(|&id| !launched.contains(&key(id)))
        .collect()
}

fn names_any(block: &Block, kernels: &FxHashSet<KernelId>) -> bool {
    let is_wanted = |operand| matches!(operand, Operand::Kernel(id) if kernels.contains(&id));
    let mut found = block.terminator.input().is_some_and(is_wanted);
    for instruction in &block.instructions {
        instruction.op.for_each_input(|&input| found |= is_wanted(input));
    }
    found
}

/// The blocks whose `if` decides whether one of the kernels is named, and whose condition unknown
/// arguments would not leave open: those of an entry, and those that may test a loop's counter.
fn guards(function: &Function, kernels: &FxHashSet<KernelId>, is_entry: bool) -> Vec<usize> {
    let blocks = &function.blocks;
    let mut leads_there: Vec<bool> = blocks.iter().map(|block| names_any(block, kernels)).collect();
    let has_loop = blocks.iter().any(|block| block.heads_loop.is_some());
    if !leads_there.contains(&true) || !(is_entry || has_loop) {
        return Vec::new();
    }
    let mut earlier = vec![Vec::new(); blocks.len()];
    for (number, block) in blocks.iter().enumerate() {
        let is_back_edge = |next: usize| next <= number && blocks[next].heads_loop.is_some();
        let later =
            block.terminator.successors().map(BlockId::index).filter(|&next| !is_back_edge(next));
        later.for_each(|next| earlier[next].push(number));
    }
    let mut pending: Vec<usize> = (0..blocks.len()).filter(|&number| leads_there[number]).collect();
    while let Some(number) = pending.pop() {
        pending.extend(
            earlier[number].iter().filter(|&&it| !std::mem::replace(&mut leads_there[it], true)),
        );
    }
    let decides = |number: &usize| match blocks[*number].terminator {
        Terminator::Branch { then, otherwise, kind: BranchKind::If, .. } => {
            leads_there[then.index()] != leads_there[otherwise.index()]
        }
        _ => false,
    };
    (0..blocks.len()).filter(decides).collect()
}

/// The functions that name one of the kernels, and the outermost caller of each unless that is an
/// entry, which has run.
fn launchers(program: &Program, kernels: &FxHashSet<KernelId>) -> Vec<FunctionId> {
    let functions = || (0..program.functions.len()).map(FunctionId::new);
    let mut callers = FxHashMap::default();
    for caller in functions() {
        for instruction in program.function(caller).instructions() {
            if let Op::Call(call) = &instruction.op
                && let Callee::Value(Operand::Function(callee)) = call.callee
                && callee > caller
            {
                callers.entry(callee).or_insert(caller);
            }
        }
    }
    let naming = functions()
        .filter(|&id| program.function(id).blocks.iter().any(|block| names_any(block, kernels)));
    let mut launchers: Vec<FunctionId> = naming
        .filter_map(|id| {
            let mut chain = std::iter::successors(Some(id), |id| callers.get(id).copied());
            let outermost = chain.clone().last().filter(|id| !program.entries.contains(id));
            // A lambda needs the function that it captures from.
            outermost
                .or_else(|| chain.find(|&id| program.function(id).role != FunctionRole::Lambda))
        })
        .collect();
    launchers.sort();
    launchers.dedup();
    launchers
}
