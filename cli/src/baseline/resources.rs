//! Recorded kernel resources, and `resource-regression` against them.
//!
//! Figures are compared only for one target and one compiler, since two compilers differ by more
//! than most changes to the code do.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};
use gpulint_engine::hardware::Demand;
use gpulint_engine::phrase::{bytes, percent, shape};
use gpulint_engine::{Evidence, Finding, KernelReport, Outcome, Problem, Rule, Severity};
use gpulint_present::kernel::full_name;
use serde::{Deserialize, Serialize};

use super::Root;
use crate::sources::SourceFiles;

const RULE: &str = "resource-regression";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KernelEntry {
    file: String,
    kernel: String,
    /// The architecture, whichever card was named.
    target: String,
    /// `None` where the registers are an estimate from source.
    compiler: Option<String>,
    block: [u32; 3],
    registers: u32,
    /// This and the next two are in bytes.
    shared: u64,
    stack: u64,
    spills: u64,
    warps_per_sm: u32,
}

impl KernelEntry {
    fn of(kernel: &KernelReport, root: &Root) -> Self {
        let resources = &kernel.resources;
        Self {
            file: root.name(&kernel.span.file),
            kernel: full_name(kernel),
            target: kernel.target.architecture().to_string(),
            compiler: (resources.evidence == Evidence::Compiled)
                .then(|| kernel.compiler.as_deref().unwrap_or("an unnamed compiler").to_owned()),
            block: kernel.block,
            registers: resources.registers,
            shared: resources.known_shared(),
            stack: resources.stack.unwrap_or(0),
            spills: resources.spilled_bytes(),
            warps_per_sm: kernel.occupancy().warps_per_sm,
        }
    }

    /// What must be the same for two entries to be compared, in words.
    fn conditions(&self) -> String {
        let evidence = self.compiler.as_deref().unwrap_or("the source alone");
        format!("for {} with {evidence}", self.target)
    }
}

pub fn record(kernels: &[KernelReport], root: &Root) -> Vec<KernelEntry> {
    let entries = kernels.iter().map(|kernel| KernelEntry::of(kernel, root));
    entries.collect::<BTreeSet<_>>().into_iter().collect()
}

pub fn add_regressions(
    entries: &[KernelEntry],
    outcome: &mut Outcome,
    root: &Root,
    sources: &SourceFiles,
) -> Result<()> {
    let rule = Rule::named(RULE).context("the rule `resource-regression` is not registered")?;
    let mut by_name: HashMap<&str, Vec<&KernelEntry>> = HashMap::new();
    for entry in entries {
        by_name.entry(&entry.kernel).or_default().push(entry);
    }
    let analysed: BTreeSet<_> =
        outcome.kernels.iter().map(|it| (&it.span, full_name(it), it.block)).collect();
    let mut not_compared = BTreeSet::new();
    let mut regressions: Vec<Finding> = Vec::new();
    for kernel in &outcome.kernels {
        let settings = sources.snapshot.settings(&kernel.unit)?.ok();
        let severity = settings.and_then(|settings| settings.severity(rule, &kernel.span.file));
        let now = KernelEntry::of(kernel, root);
        let Some((severity, namesakes)) = severity.zip(by_name.get(&*now.kernel)) else { continue };
        let candidates = in_its_file(namesakes, &now, root);
        let Some(before) = counterpart(&candidates, &now) else {
            not_compared.extend(candidates.first().map(|other| {
                let (ours, theirs) = (now.conditions(), other.conditions());
                format!("resources were not compared {ours}: the baseline has them {theirs}")
            }));
            continue;
        };
        // A launch with a further block shape is new, and has made no other worse.
        let is_kept = analysed.contains(&(&kernel.span, now.kernel.clone(), before.block));
        if before.block != now.block && is_kept {
            continue;
        }
        let Some(finding) = regression(kernel, before, &now, severity) else { continue };
        // The instances and targets of one kernel make one finding.
        match regressions.last_mut().filter(|last| last.span == finding.span) {
            Some(last) if last.message == finding.message => {}
            Some(last) => {
                last.severity = last.severity.max(finding.severity);
                last.notes.push(finding.message);
            }
            None => regressions.push(finding),
        }
    }
    outcome.findings.extend(regressions);
    outcome.notes.splice(0..0, not_compared.into_iter().map(Problem::general));
    Ok(())
}

/// The entries of the kernel's own file, or else those of files that are gone.
fn in_its_file<'a>(
    namesakes: &[&'a KernelEntry],
    now: &KernelEntry,
    root: &Root,
) -> Vec<&'a KernelEntry> {
    let has_own = namesakes.iter().any(|entry| entry.file == now.file);
    let is_candidate = |entry: &&KernelEntry| match has_own {
        true => entry.file == now.file,
        false => !root.path(&entry.file).exists(),
    };
    namesakes.iter().copied().filter(is_candidate).collect()
}

/// Overloads and launches can give a kernel several entries. An unchanged one settles the matter;
/// otherwise the worst stands, of those with the same block if there are any.
fn counterpart<'a>(candidates: &[&'a KernelEntry], now: &KernelEntry) -> Option<&'a KernelEntry> {
    let is_comparable =
        |old: &&KernelEntry| old.target == now.target && old.compiler == now.compiler;
    let comparable = candidates.iter().copied().filter(is_comparable);
    comparable.min_by_key(|old| {
        (*old != now, old.block != now.block, old.warps_per_sm, Reverse(old.spills))
    })
}

fn regression(
    kernel: &KernelReport,
    before: &KernelEntry,
    now: &KernelEntry,
    severity: Severity,
) -> Option<Finding> {
    let has_lost_warps = now.warps_per_sm < before.warps_per_sm;
    if !(has_lost_warps || now.spills > before.spills || now.stack > before.stack) {
        return None;
    }
    let (target, words) = (kernel.target, kernel.target.words());
    let figures = |entry: &KernelEntry| {
        let occupancy = f64::from(entry.warps_per_sm) / f64::from(target.limits().warps_per_sm);
        [
            (words.block.to_owned(), shape(entry.block)),
            (format!("{}s", words.register), entry.registers.to_string()),
            (words.shared_memory.to_owned(), bytes(entry.shared)),
            ("spills".to_owned(), bytes(entry.spills)),
            ("stack".to_owned(), bytes(entry.stack)),
            ("occupancy".to_owned(), percent(occupancy)),
        ]
    };
    let changes: Vec<String> = (figures(before).into_iter().zip(figures(now)))
        .filter(|(old, new)| old != new)
        .map(|((name, old), (_, new))| format!("{name} {old} -> {new}"))
        .collect();
    let message =
        format!("`{}` got worse on {target}: {}", kernel.display_name(), changes.join(", "));
    let mut finding = Finding::new(RULE, severity, kernel.span.clone(), message);
    finding.kernel = Some(kernel.name.clone());
    finding.help = Some("if the change is worth it, accept it with `--write-baseline`".to_owned());

    let with_old_registers = Demand { registers: before.registers, ..kernel.demand() };
    let rests_on_registers =
        target.occupancy(&with_old_registers).warps_per_sm >= before.warps_per_sm;
    if now.compiler.is_none() && rests_on_registers {
        finding.severity = Severity::Hint;
        finding
            .notes
            .push("the registers are estimated from source; a compiler would settle it".into());
    }
    Some(finding)
}
