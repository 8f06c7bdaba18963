//! Weighs the findings of a launch that is made with many block sizes, as in a benchmark's sweep.
//!
//! The worst size is seldom the one that its author uses, so a finding counts as it does at the median size.

use gpulint_rules::{Analysis, Finding, Gain, Severity};
use rustc_hash::FxHashMap;

/// With fewer shapes, each is likely to be used.
const FEWEST_SHAPES: usize = 3;

/// `findings` has an entry for each analysis.
pub(super) fn weigh(analyses: &[Analysis], findings: &mut [Vec<Finding>]) {
    let mut sweeps: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, analysis) in analyses.iter().enumerate() {
        if let Some(site) = analysis.sites.first() {
            let shapes =
                sweeps.entry((&site.span, &analysis.instance.template_arguments)).or_default();
            shapes.push(index);
        }
    }
    for members in sweeps.into_values() {
        let mut shapes: Vec<_> =
            members.iter().map(|&index| analyses[index].launch.block).collect();
        shapes.sort_unstable();
        shapes.dedup();
        if shapes.len() >= FEWEST_SHAPES {
            keep_typical(&members, findings);
        }
    }
}

fn keep_typical(members: &[usize], findings: &mut [Vec<Finding>]) {
    let mut gains: FxHashMap<_, Vec<f64>> = FxHashMap::default();
    for (position, &index) in members.iter().enumerate() {
        for finding in findings[index].iter().filter(|finding| finding.gain != Gain::None) {
            let all = gains.entry((finding.rule, finding.span.clone()));
            let own = &mut all.or_insert_with(|| vec![0.0; members.len()])[position];
            *own = own.max(finding.gain.upper_bound());
        }
    }
    gains.values_mut().for_each(|all| all.sort_by(f64::total_cmp));
    for &index in members {
        findings[index].retain_mut(|finding| {
            let Some(all) = gains.get(&(finding.rule, finding.span.clone())) else { return true };
            let median = all[all.len() / 2];
            if median == 0.0 {
                finding
                    .at_most(Severity::Hint)
                    .note("most of this launch's block sizes are free of it");
            }
            median == 0.0 || finding.gain.upper_bound() <= median
        });
    }
}
