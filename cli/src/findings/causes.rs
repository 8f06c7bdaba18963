//! Shows the findings that one change would mend as one, with the other places as related ones.
//!
//! Baselines, suppressions and fixes go by the single places, and so come before this.

use std::collections::HashMap;

use gpulint_engine::{Finding, Label};

/// Each cause stands at its worst place. The order of the places is kept.
pub fn merge(findings: Vec<Finding>) -> Vec<Finding> {
    let mut worst = HashMap::new();
    let key = |finding: &Finding| finding.cause.clone().map(|cause| (finding.rule, cause));
    for (index, finding) in findings.iter().enumerate() {
        if let Some(known) = key(finding).map(|key| worst.entry(key).or_insert(index))
            && finding.rank() > findings[*known].rank()
        {
            *known = index;
        }
    }
    let leaders: Vec<usize> = findings
        .iter()
        .enumerate()
        .map(|(index, it)| key(it).map_or(index, |key| worst[&key]))
        .collect();
    let mut slots: Vec<Option<Finding>> = findings.into_iter().map(Some).collect();
    for (index, &leader) in leaders.iter().enumerate().filter(|&(index, &leader)| leader != index) {
        if let (Some(other), Some(leader)) = (slots[index].take(), &mut slots[leader]) {
            leader
                .related
                .push(Label { span: other.span, message: format!("also here: {}", other.message) });
            leader.fixes.extend(other.fixes);
            leader.occurrences.extend(other.occurrences);
        }
    }
    slots.into_iter().flatten().collect()
}
