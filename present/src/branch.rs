//! A branch, and how often it splits a warp.

use gpulint_engine::phrase::assumptions;
use gpulint_engine::{Arm, BranchKind, BranchReport, Split, Target};

use crate::{clauses, count, percent};

pub fn kind(branch: &BranchReport) -> &'static str {
    match branch.kind {
        BranchKind::Loop => "loop",
        BranchKind::Switch => "switch",
        BranchKind::If | BranchKind::Expression | BranchKind::Predicate => "branch",
    }
}

/// Most branches are uniform, and listing those would bury the rest.
pub fn ever_splits(branch: &BranchReport) -> bool {
    branch.divergent > Some(0.0) || branch.measured > Some(0.0)
}

/// `share` is that of the executions in which a warp splits.
pub fn divergence(share: Option<f64>) -> String {
    match share {
        None => "depends on data, or was not reached".to_owned(),
        Some(0.0) => "uniform".to_owned(),
        Some(..0.01) => "splits in under 1% of executions".to_owned(),
        Some(share) => format!("splits in {} of executions", percent(share)),
    }
}

pub fn measured(branch: &BranchReport) -> Option<String> {
    branch.measured.map(|share| divergence(Some(share)))
}

pub fn remarks(branch: &BranchReport) -> String {
    let predicated = branch.is_predicated.then(|| "predicated, so nothing jumps".to_owned());
    clauses([predicated, assumptions(&branch.assumes)])
}

/// `In warp 0, the true side runs about 12 instructions, and the false side nothing.`
pub fn sides(split: &Split, target: Target) -> String {
    let [taken, other] = split.arms.map(work);
    let (warp, number) = (target.words().warp, split.warp);
    format!("In {warp} {number}, the true side runs {taken}, and the false side {other}.")
}

fn work(arm: Arm) -> String {
    match arm.instructions.round() {
        _ if arm.has_loop => "a loop".into(),
        0.0 => "nothing".into(),
        instructions => format!("about {}", count(instructions, "instruction")),
    }
}
