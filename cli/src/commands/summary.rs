//! The end of a run: what was found, and how much was analysed, so that silence is never mistaken
//! for a pass.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gpulint_engine::phrase::{count, list};
use gpulint_engine::{Outcome, Safety, Severity};
use gpulint_present as present;

use crate::arguments::{AnalysisOptions, Check};
use crate::baseline::Accepted;
use crate::output::{BOLD, GREEN, paint, printable, severity_style};
use crate::session::Compiling;
use crate::table::Table;

/// How many reasons for incomplete kernels are shown without `--verbose`.
const REASONS_SHOWN: usize = 5;
/// With fewer findings, a table by rule would only repeat them.
const FEWEST_FOR_A_TABLE: usize = 5;

pub struct Summary<'a> {
    pub outcome: &'a Outcome,
    pub options: &'a Check,
    /// The findings that `--fix` mended.
    pub fixed: usize,
    pub accepted: Option<Accepted>,
    pub compiling: Compiling,
}

impl Summary<'_> {
    pub fn render(&self) -> String {
        let mut text = self.totals();
        if self.outcome.findings.len() >= FEWEST_FOR_A_TABLE {
            text += &self.by_rule();
        }
        if !self.options.shows_hints()
            && self.outcome.findings.iter().any(|it| it.severity == Severity::Hint)
        {
            text += "Hints are not shown: --hints shows them.\n";
        }
        if self.options.fix {
            text += &format!("Fixed {}.\n", count(self.fixed, "finding"));
        }
        text.extend(self.fixes_to_try());
        if let Some(Accepted { hidden, gone }) = self.accepted {
            text += &format!("The baseline accepts {}", count(hidden, "finding"));
            if gone > 0 {
                text += &format!(", and lists {gone} that went away, which --write-baseline drops");
            }
            text += ".\n";
        }
        text + &coverage(self.outcome, &self.options.analysis, self.compiling)
    }

    fn totals(&self) -> String {
        let Outcome { findings, inputs, errors, .. } = self.outcome;
        let files = count(inputs.len(), "file");
        let new = if self.accepted.is_some() { "new " } else { "" };
        if findings.is_empty() {
            let style = if errors.is_empty() && !inputs.is_empty() { GREEN.bold() } else { BOLD };
            return format!("{} in {files}.\n", paint(style, format_args!("No {new}findings")));
        }
        let totals = [Severity::Error, Severity::Warning, Severity::Hint].map(|severity| {
            let total = findings.iter().filter(|finding| finding.severity == severity).count();
            let text = count(total, &format!("{new}{severity}"));
            (total > 0).then(|| paint(severity_style(severity).bold(), text))
        });
        format!("Found {} in {files}.\n", list(totals.into_iter().flatten()))
    }

    fn by_rule(&self) -> String {
        let mut totals = BTreeMap::new();
        for finding in &self.outcome.findings {
            *totals.entry((finding.severity, finding.rule)).or_insert(0usize) += 1;
        }
        let mut totals: Vec<_> = totals.into_iter().collect();
        totals.sort_by_key(|&((severity, _), total)| Reverse((severity, total)));
        let mut table = Table::with_numbers(&[0]);
        for ((severity, rule), total) in totals {
            table.row([
                total.to_string(),
                paint(severity_style(severity), severity),
                rule.to_owned(),
            ]);
        }
        table.render("  ")
    }

    /// Fixes are verified only when they are asked for, so this promises none.
    fn fixes_to_try(&self) -> Option<String> {
        let tried = match self.options {
            Check { fix: false, .. } => None,
            Check { unsafe_fixes: false, .. } => Some(Safety::Safe),
            _ => Some(Safety::Unsafe),
        };
        let untried = self.outcome.findings.iter().filter_map(|finding| {
            let levels = finding.fixes.iter().map(|fix| fix.safety);
            levels.filter(|&safety| Some(safety) > tried && safety < Safety::DisplayOnly).min()
        });
        let untried: Vec<Safety> = untried.collect();
        let flags = match untried.iter().max()? {
            Safety::Safe => "--diff",
            _ => "--diff --unsafe-fixes",
        };
        let findings = count(untried.len(), "finding");
        Some(format!("{findings} may have a fix: {flags} shows those that prove to help.\n"))
    }
}

/// How many kernels were analysed, how fully, and on what evidence.
pub fn coverage(outcome: &Outcome, options: &AnalysisOptions, compiling: Compiling) -> String {
    let coverage = &outcome.coverage;
    if outcome.inputs.is_empty() {
        return match &options.changed_since {
            Some(revision) => format!("No GPU code has changed since {}.\n", printable(revision)),
            None => "No GPU code was analysed.\n".to_owned(),
        };
    }
    if coverage.kernels == 0 {
        return "No kernels were found.\n".to_owned();
    }
    let targets = match outcome.targets.as_slice() {
        [] => String::new(),
        targets => format!(" for {}", list(targets)),
    };
    let mut text = format!(
        "Analysed {}{targets}: {} whole, {} with the block from a launch, {} compiled.\n",
        count(coverage.kernels, "kernel"),
        coverage.whole,
        coverage.launched,
        coverage.compiled,
    );
    text.extend(what_was_compiled(compiling).map(|sentence| sentence + "\n"));
    if !coverage.reasons.is_empty() {
        let shown = if options.verbose { usize::MAX } else { REASONS_SHOWN };
        let mut table = Table::with_numbers(&[0]);
        for (reason, kernels) in coverage.reasons.iter().take(shown) {
            table.row([kernels.to_string(), printable(reason).into_owned()]);
        }
        let others: usize = coverage.reasons.iter().skip(shown).map(|(_, kernels)| kernels).sum();
        if others > 0 {
            table.row([others.to_string(), "other reasons, which --verbose lists".to_owned()]);
        }
        text += "Findings may be missing where a kernel was analysed in part:\n";
        text += &table.render("  ");
    }
    if coverage.instances_left_out > 0 {
        let instances = count(coverage.instances_left_out, "instance");
        text += &format!("Templates with many instances were sampled, leaving out {instances}.\n");
    }
    text.extend(
        present::access::modelled_targets(&outcome.targets).map(|sentence| sentence + "\n"),
    );
    text
}

/// Which files the compiler was used for, and how to get the rest. It goes without saying where the
/// user turned it off.
fn what_was_compiled(compiling: Compiling) -> Option<String> {
    let Compiling { all, named, in_folders, turned_off, has_compiler } = compiling;
    let unless_missing = if has_compiler {
        ""
    } else {
        " No compiler was found: `gpulint doctor` says where to get one."
    };
    Some(match (all, named, in_folders) {
        (0, 0, 0) => return None,
        (.., 1..) => format!(
            "Not compiled: {} found in a folder. Name a file to compile it, or pass --compile auto \
             for all.{unless_missing}",
            count(in_folders, "file")
        ),
        _ if !has_compiler => unless_missing.trim_start().to_owned(),
        (0, ..) => "Named files are compiled; --compile never skips that.".to_owned(),
        _ if turned_off == 0 => "Every file is compiled; --compile never skips that.".to_owned(),
        _ => format!("Not compiled: {} whose settings say `never`.", count(turned_off, "file")),
    })
}
