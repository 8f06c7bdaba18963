//! Accepted findings. Each entry accepts a number of findings with one [`Identity`].

use std::collections::{BTreeMap, HashMap, HashSet};

use gpulint_engine::{Finding, Outcome, Rule};
use serde::{Deserialize, Serialize};

use super::{Accepted, Root};
use crate::findings::FindingKey;
use crate::sources::SourceFiles;

#[derive(Serialize, Deserialize)]
pub struct FindingEntry {
    #[serde(flatten)]
    identity: FindingKey,
    count: u32,
}

pub fn record(findings: &[Finding], root: &Root, sources: &SourceFiles) -> Vec<FindingEntry> {
    let mut counts = BTreeMap::new();
    for finding in findings {
        let identity = FindingKey::of(finding, root.name(&finding.span.file), sources);
        *counts.entry(identity).or_default() += 1;
    }
    counts.into_iter().map(|(identity, count)| FindingEntry { identity, count }).collect()
}

/// Matches findings in their own file first, and then those that have moved to another.
pub fn remove_accepted(
    entries: &[FindingEntry],
    outcome: &mut Outcome,
    root: &Root,
    sources: &SourceFiles,
) -> Accepted {
    let before = outcome.findings.len();
    let identity = |finding: &Finding| {
        FindingKey::of(finding, root.name(&finding.span.file), sources).unspaced()
    };
    let entries = entries.iter().map(|entry| (entry.identity.unspaced(), entry.count.into()));
    let mut unspent = accept(entries, &mut outcome.findings, identity);
    // An entry for a library's line stands for all the calls that lead there.
    let in_library = |finding: &Finding| {
        let moved = Finding { span: finding.in_library.clone()?, kernel: None, ..finding.clone() };
        Some(identity(&moved))
    };
    let without_kernel = |key: &FindingKey| FindingKey { kernel: None, ..key.clone() };
    let reached: HashSet<_> = outcome.findings.iter().filter_map(in_library).collect();
    let used = unspent.extract_if(.., |(entry, _)| reached.contains(&without_kernel(entry)));
    let used: HashSet<_> = used.map(|(entry, _)| without_kernel(&entry)).collect();
    outcome.findings.retain(|finding| in_library(finding).is_none_or(|key| !used.contains(&key)));

    // An entry is free to move only if this run would have seen it, had it stayed.
    let checked: HashSet<_> = outcome.inputs.iter().map(|input| root.name(&input.path)).collect();
    let is_free = |(entry, _): &(FindingKey, u64)| {
        let file = root.path(&entry.file);
        let is_on = || {
            let settings = sources.snapshot.settings(&file).ok().and_then(Result::ok);
            let rule_and_settings = Rule::named(&entry.rule).zip(settings);
            rule_and_settings
                .is_none_or(|(rule, settings)| settings.severity(rule, &file).is_some())
        };
        (checked.contains(&entry.file) || !file.exists()) && is_on()
    };
    let free = unspent.into_iter().filter(is_free).map(|(it, count)| (in_any_file(it), count));
    let gone = accept(free, &mut outcome.findings, |finding| in_any_file(identity(finding)));
    let gone = gone.iter().map(|(_, count)| *count as usize).sum();
    Accepted { hidden: before - outcome.findings.len(), gone }
}

fn in_any_file(identity: FindingKey) -> FindingKey {
    FindingKey { file: String::new(), ..identity }
}

/// Takes away the findings that entries accept, and returns what is left of the entries.
///
/// Findings take the entries of their own kernel first. After that, code that has no kernel of its own,
/// as a finding or as an entry, matches that of any kernel.
fn accept(
    entries: impl Iterator<Item = (FindingKey, u64)>,
    findings: &mut Vec<Finding>,
    identity: impl Fn(&Finding) -> FindingKey,
) -> Vec<(FindingKey, u64)> {
    let mut left: HashMap<FindingKey, BTreeMap<Option<String>, u64>> = HashMap::new();
    for (mut entry, count) in entries {
        let kernel = entry.kernel.take();
        *left.entry(entry).or_default().entry(kernel).or_default() += count;
    }
    for is_exact in [true, false] {
        findings.retain(|finding| {
            let mut identity = identity(finding);
            let own = identity.kernel.take();
            let fits = |kernel: &Option<String>| {
                *kernel == own || !is_exact && (kernel.is_none() || own.is_none())
            };
            let mut counts = left.get_mut(&identity).into_iter().flatten();
            let count = counts.find(|(kernel, count)| **count > 0 && fits(kernel));
            count.map(|(_, count)| *count -= 1).is_none()
        });
    }
    let left = left.into_iter().flat_map(|(entry, counts)| {
        let counts = counts.into_iter().filter(|(_, count)| *count > 0);
        counts.map(move |(kernel, count)| (FindingKey { kernel, ..entry.clone() }, count))
    });
    left.collect()
}
