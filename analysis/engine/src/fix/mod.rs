//! Stage 7: fixes are tried before they are offered.
//!
//! A rule proposes edits. They are made on a copy of the text, which stands in for the files through
//! the session's overlay, and every unit that reads one of those files is analysed again. A fix passes
//! if its finding goes, and no new finding, spill or loss of occupancy comes.
//!
//! `conditions` refuses what needs no trial, `verify` makes the trial, and `batch` finds the fixes of
//! `--fix` that one trial can judge together.

mod batch;
mod builds;
mod conditions;
mod edits;
mod gain;
mod launches;
mod macros;
mod scope;
mod state;
mod verify;
mod write;

use crate::check;
use crate::inputs::project::is_compiled_input;
use std::path::Path;
use std::sync::Arc;

pub(crate) use batch::fix_all;
use conditions::Conditions;
pub use edits::FileChange;
use gpulint_rules::{Condition, Finding, Fix};
use scope::Scope;
pub use scope::Writable;
use state::State;
use verify::{Candidate, verify};

use crate::evaluate::Evaluator;
use crate::evaluate::OpenFile;
use crate::inputs::Mode;
use crate::inputs::Session;

/// The candidates of one strategy that are tried for one finding.
const MOST_CANDIDATES: usize = 6;

/// The result of applying every fix that verifies, until none is left.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fixed {
    /// Each finding that was mended, with its fix.
    pub applied: Vec<(Finding, Fix)>,
    pub changes: Vec<FileChange>,
}

/// For each strategy, in the rule's order, its candidates.
fn strategies(finding: &Finding) -> Vec<Vec<&Fix>> {
    let mut strategies: Vec<Vec<&Fix>> = Vec::new();
    for fix in &finding.fixes {
        match strategies.iter_mut().find(|fixes| fixes[0].strategy == fix.strategy) {
            Some(fixes) if fixes.len() == MOST_CANDIDATES => {}
            Some(fixes) => fixes.push(fix),
            None => strategies.push(vec![fix]),
        }
    }
    strategies
}

fn scope_of_open_file(session: Session<'_>, input: &Path) -> Scope {
    let plans = OpenFile::of(session, input).units.iter().map(|unit| &unit.plan);
    Scope::new(session, &[Arc::from(input)], plans, Writable::OwnCode)
}

/// The fixes to offer for a finding in an open file. The compiler is waited for only where a fix
/// rests on it.
pub(crate) fn verified(session: Session<'_>, input: &Path, finding: &Finding) -> Vec<Fix> {
    if finding.fixes.is_empty() {
        return Vec::new();
    }
    let (open, scope) = (OpenFile::of(session, input), scope_of_open_file(session, input));
    let needs_compiler = finding.fixes.iter().any(|fix| fix.needs(&Condition::Compiled));
    let session =
        Session { mode: if needs_compiler { Mode::Batch } else { Mode::Trial }, ..session };
    let evaluator: Evaluator<'_> = &|session, job, spec| open.evaluate(session, job, spec);
    let states = session.map(&open.units, |session, unit| State::new(session, unit, evaluator));
    let conditions = Conditions::new(session, &states, &scope);
    let passed = |fix: &Fix| {
        let batch =
            [conditions.hold(finding, fix).then(|| Candidate::new(session, finding, fix))?];
        Some(verify(session, &states, &batch).ok()?.applied.pop()?.1)
    };
    strategies(finding).into_iter().filter_map(|fixes| fixes.into_iter().find_map(passed)).collect()
}

/// The comment that suppresses a finding in an open file, if it lies in the user's own source.
pub(crate) fn suppression(session: Session<'_>, input: &Path, finding: &Finding) -> Option<Fix> {
    let file = &finding.span.file;
    let is_source = !is_compiled_input(file) || session.embedded_units(file) > 0;
    let is_own = is_source && scope_of_open_file(session, input).is_own(session, file);
    is_own.then(|| check::comment_for(session, finding))?
}
