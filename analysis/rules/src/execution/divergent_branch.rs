use gpulint_ir::BranchKind;
use gpulint_warp::{Arm, BranchFacts, Split};

use crate::{Findings, KernelContext, Severity, phrase, rule};

rule! {
    /// ## What it finds
    /// Conditions on the thread index that split most warps, so that lanes wait through real work.
    ///
    /// Real work is a loop, or about 16 instructions. Either both sides have it, or scattered lanes
    /// do it while the rest idle. Bounds guards, `lane == 0`, the leaders of groups that have just
    /// shuffled, `tid < s` reductions and conditions on data are never flagged.
    ///
    /// It also finds loops whose length differs so much between the lanes of a warp that half of them idle.
    ///
    /// ## Why it is slow
    /// A warp runs one instruction at a time for all its lanes. Where they disagree, it runs one side
    /// with some lanes switched off, and then the other.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void step(float* state) {
    ///     float value = state[threadIdx.x];
    ///     if (threadIdx.x % 2 == 0) {
    ///         for (int k = 0; k < 100; ++k) value = sinf(value);
    ///     } else {
    ///         for (int k = 0; k < 100; ++k) value = cosf(value);
    ///     }
    ///     state[threadIdx.x] = value;
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void step(float* state) {
    ///     float value = state[threadIdx.x];
    ///     if (threadIdx.x / warpSize % 2 == 0) {
    ///         for (int k = 0; k < 100; ++k) value = sinf(value);
    ///     } else {
    ///         for (int k = 0; k < 100; ++k) value = cosf(value);
    ///     }
    ///     state[threadIdx.x] = value;
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The kernel waits for memory most of the time, or regrouping the threads would scatter their
    /// accesses.
    name: "divergent-branch",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check), Kernel(check_loops)],
}

/// The share of executions, or of splits, that counts as most of them.
const MOST: f64 = 0.5;

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let warp = kernel.words().warp;
    let enough = f64::from(kernel.thresholds.divergent_branch_instructions);
    let works = |arm: &Arm| arm.has_loop || arm.instructions >= enough;
    for branch in &kernel.facts.branches {
        let (Some(share), Some(split)) = (branch.divergent, &branch.sample) else { continue };
        // Lanes that leave a loop early have done their share, as behind a bounds guard.
        if share < MOST || matches!(branch.kind, BranchKind::Loop | BranchKind::Predicate) {
            continue;
        }
        let is_predicated = kernel
            .compiled
            .as_ref()
            .is_some_and(|compiled| compiled.predicated.contains(&branch.place));
        if is_predicated && !split.arms.iter().any(|arm| arm.has_loop) {
            continue;
        }
        // One lane that acts for its warp is the idiom for work that cannot be shared.
        let is_case = branch.kind == BranchKind::Switch;
        if !is_case && split.arms.iter().any(|arm| leads_each_row(kernel, arm)) {
            continue;
        }
        let [first, second] = &split.arms;
        let (message, wasted, help) = match (works(first), works(second)) {
            (true, true) => (
                format!("branch splits {warp}s, which then run both sides in turn"),
                first.instructions.min(second.instructions),
                format!(
                    "branch on a value that a whole {warp} shares, such as `threadIdx.x / warpSize`"
                ),
            ),
            (false, false) => continue,
            _ if !is_scattered(kernel, split) || split.follows_shuffle => continue,
            (first_works, _) => {
                let (busy, idle) = if first_works { (first, second) } else { (second, first) };
                let lanes = (busy.lanes | idle.lanes).count_ones();
                let idle = idle.lanes.count_ones();
                (
                    format!("branch leaves {idle} of {lanes} lanes idle while the others work"),
                    busy.instructions * f64::from(idle) / f64::from(lanes),
                    format!(
                        "give the work to neighbouring threads, so that whole {warp}s can skip it"
                    ),
                )
            }
        };
        let [one_way, other_way] = [first.lanes, second.lanes].map(phrase::lanes);
        let finding = findings
            .at(&branch.place, message)
            .label(format!("{one_way} go one way, {other_way} the other"))
            .note(format!(
                "{} of executions split, with about {:.0} instructions on one side and {:.0} on \
                 the other",
                phrase::percent(share),
                first.instructions,
                second.instructions,
            ))
            .notes(kernel.assumptions(&branch.assumes))
            .help(help)
            .cost(wasted * share)
            .weigh(&kernel.gain(|launch| {
                launch.reconverge(&|place| kernel.code.is_same(place, &branch.place))
            }));
        // With other values than the stand-ins, the condition may not split at all.
        if !branch.assumes.is_empty() {
            finding.at_most(Severity::Hint);
        }
    }
}

fn check_loops(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let splits = |branch: &&BranchFacts| {
        branch.kind == BranchKind::Loop && branch.sample.is_some() && branch.assumes.is_empty()
    };
    for branch in kernel.facts.branches.iter().filter(splits).filter(|_| kernel.is_stated()) {
        let Some(launch) = kernel.execution() else { return };
        let mut uneven = launch.workload.uneven_loops.iter();
        let Some((_, lanes)) =
            uneven.find(|(place, lanes)| **place == *branch.place && *lanes <= MOST)
        else {
            continue;
        };
        let warp = kernel.words().warp;
        findings
            .at(
                &branch.place,
                format!("the lanes of a {warp} make different numbers of trips through this loop"),
            )
            .label(format!("{} of the lanes work on the mean trip", phrase::percent(*lanes)))
            .notes(kernel.assumptions(&[]))
            .help(format!("give the threads with long loops {warp}s of their own"))
            .weigh(&kernel.gain(|launch| launch.reconverge(&|place| place == branch.place)));
    }
}

/// The lanes of each row of the block within one warp: a warp holds several rows of a narrow block.
fn rows(kernel: &KernelContext<'_>, lanes: u64) -> impl Iterator<Item = u64> {
    let width = kernel.launch.block[0];
    let size = kernel.target.lanes();
    let width = if width > 1 && size.is_multiple_of(width) { width } else { size };
    (0..size / width).map(move |row| (lanes >> (row * width)) & (u64::MAX >> (64 - width)))
}

fn leads_each_row(kernel: &KernelContext<'_>, arm: &Arm) -> bool {
    let is_narrow = kernel.launch.block[0] < 8;
    arm.lanes.count_ones() == 1
        || !is_narrow && rows(kernel, arm.lanes).all(|row| row.count_ones() <= 1)
}

/// A guard on `threadIdx.x` keeps one unbroken run in each row, however many rows a warp holds.
fn is_scattered(kernel: &KernelContext<'_>, split: &Split) -> bool {
    let is_run =
        |row: u64| row == 0 || (row >> row.trailing_zeros()).trailing_ones() == row.count_ones();
    split.scattered >= MOST && !split.arms.iter().any(|arm| rows(kernel, arm.lanes).all(is_run))
}
