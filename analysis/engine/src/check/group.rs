//! Makes one finding of all that a rule reports at one span, over instances, kernels and targets.

use std::collections::{BTreeMap, BTreeSet};

use gpulint_hardware::Target;
use gpulint_rules::{Analysis, Finding, Occurrence, phrase};

/// The names that a note spells out before it counts the rest.
const MOST_NAMED: usize = 3;

#[derive(Clone)]
pub(crate) struct Found {
    pub finding: Finding,
    pub origin: Origin,
}

impl Found {
    fn occurrence(&self) -> Option<Occurrence> {
        let Self { finding, origin } = self;
        Some(Occurrence {
            instance: origin.instance.clone()?,
            block: origin.block?,
            target: origin.target?,
            severity: finding.severity,
            message: finding.message.clone(),
            gain: finding.gain,
        })
    }
}

#[derive(Clone, Default)]
pub(crate) struct Origin {
    /// `transpose<float, 32>`; `None` in host code.
    instance: Option<String>,
    label: Option<String>,
    block: Option<[u32; 3]>,
    target: Option<Target>,
}

impl Origin {
    pub fn of(analysis: &Analysis) -> Self {
        Self {
            instance: Some(analysis.instance.full_name()),
            label: Some(analysis.instance.display_name()),
            block: Some(analysis.launch.block),
            target: Some(analysis.target),
        }
    }

    pub fn instance(&self) -> Option<&str> {
        self.instance.as_deref()
    }

    pub fn of_target(target: Target) -> Self {
        Self { target: Some(target), ..Self::default() }
    }
}

/// Keeps the worst finding of each group, and notes where else it arises. The result is sorted.
pub(crate) fn group(found: Vec<Found>, names_targets: bool) -> Vec<Finding> {
    let mut groups: BTreeMap<_, Vec<Found>> = BTreeMap::new();
    for each in found {
        let Finding { span, rule, kernel, message, .. } = &each.finding;
        // Everything in a binary without a line table has the same span.
        let subject = (span.start.line <= 1 && span.start == span.end)
            .then(|| (kernel.clone(), message.clone()));
        groups.entry((span.clone(), *rule, subject)).or_default().push(each);
    }
    groups.into_values().map(|group| merge(group, names_targets)).collect()
}

fn merge(mut group: Vec<Found>, names_targets: bool) -> Finding {
    let rank = |found: &Found| found.finding.rank();
    let worst = (1..group.len())
        .fold(0, |worst, next| if rank(&group[next]) > rank(&group[worst]) { next } else { worst });
    let occurrences = group.iter().filter_map(Found::occurrence).collect();
    let Found { mut finding, origin } = group.remove(worst);
    finding.occurrences = occurrences;
    let others = group.iter().filter_map(|other| other.origin.label.as_deref());
    let others: BTreeSet<&str> =
        others.filter(|&other| Some(other) != origin.label.as_deref()).collect();
    if let Some(instance) =
        origin.label.as_ref().filter(|name| name.ends_with('>') || !others.is_empty())
    {
        let also = match others.len() {
            0 => String::new(),
            1..=MOST_NAMED => format!("; also in {}", phrase::names(&others)),
            more => format!("; also in {more} other kernels or instances"),
        };
        finding.note(format!("in `{instance}`{also}"));
    }
    let targets: BTreeSet<Target> = group.iter().filter_map(|other| other.origin.target).collect();
    if let Some(target) = origin.target.filter(|_| names_targets) {
        let others = targets.iter().filter(|&&other| other != target);
        match phrase::list(others) {
            none if none.is_empty() => finding.note(format!("only on {target}")),
            others => finding.note(format!("figures are for {target}; also on {others}")),
        };
    }
    // Another instance may need another padding, which may then serve them all.
    for fix in group.into_iter().flat_map(|other| other.finding.fixes) {
        if !finding.fixes.iter().any(|known| known.edits == fix.edits && known.safety >= fix.safety)
        {
            finding.fixes.push(fix);
        }
    }
    finding
}
