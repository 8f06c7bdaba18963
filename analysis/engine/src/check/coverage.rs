//! How much of the inputs was analysed, and why not all.

use std::collections::BTreeMap;

use gpulint_hardware::Target;
use gpulint_ir::{Name, Span};
use gpulint_rules::{Analysis, BlockSource, Evidence, Kernel};
use rustc_hash::FxHashMap;

use crate::plan::Overview;

const SAMPLED: &str = "only a sample of its instances was analysed (`max-instances`)";

/// How much was analysed. A template counts as one kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub kernels: usize,
    /// Kernels of which every instance was analysed to the end.
    pub whole: usize,
    /// Kernels of which an instance has its block from a launch.
    pub launched: usize,
    /// Kernels of which an instance has the compiler's evidence.
    pub compiled: usize,
    /// Template instances that were left out to stay within the budget.
    pub instances_left_out: usize,
    /// The first reason of each kernel that is not whole, with how many share it, commonest first.
    pub reasons: Vec<(Name, usize)>,
}

/// How far one instance of a kernel was analysed.
pub(crate) struct Status {
    pub kernel: Span,
    pub name: Name,
    pub target: Option<Target>,
    /// Why it is not whole.
    pub gap: Option<Name>,
    pub is_launched: bool,
    pub is_compiled: bool,
    pub symbol: Option<Name>,
    /// It stands for a template of which the source gave no real instance.
    pub is_placeholder: bool,
}

impl Status {
    pub fn failed(kernel: &Kernel, reason: Name) -> Self {
        let (kernel, name) = (kernel.span.clone(), kernel.qualified_name.clone());
        Self {
            kernel,
            name,
            target: None,
            gap: Some(reason),
            is_launched: false,
            is_compiled: false,
            symbol: None,
            is_placeholder: true,
        }
    }

    pub fn of(analysis: &Analysis) -> Self {
        Self {
            target: Some(analysis.target),
            gap: analysis.gaps().next().map(|gap| gap.reason),
            symbol: analysis.compiled.as_ref().map(|compiled| compiled.symbol.clone()),
            is_placeholder: false,
            is_launched: analysis.block_from == BlockSource::Launch,
            is_compiled: analysis.resources.evidence == Evidence::Compiled,
            ..Self::failed(&analysis.instance.kernel, Name::default())
        }
    }
}

pub(super) fn coverage(statuses: &[Status], overview: &Overview) -> Coverage {
    let mut kernels: FxHashMap<_, Vec<&Status>> = FxHashMap::default();
    for status in statuses {
        kernels.entry((&status.kernel, &status.name)).or_default().push(status);
    }
    let mut reasons: BTreeMap<Name, usize> = BTreeMap::new();
    for (&(span, name), all) in &kernels {
        let is_sampled = || overview.sampled.kernels.contains(&(span.clone(), name.clone()));
        let gap = all.iter().find_map(|status| status.gap.clone());
        if let Some(reason) = gap.or_else(|| is_sampled().then(|| SAMPLED.into())) {
            *reasons.entry(reason).or_default() += 1;
        }
    }
    let mut reasons: Vec<(Name, usize)> = reasons.into_iter().collect();
    reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let count =
        |test: fn(&&Status) -> bool| kernels.values().filter(|all| all.iter().any(test)).count();
    Coverage {
        kernels: kernels.len(),
        whole: kernels.len() - reasons.iter().map(|(_, count)| count).sum::<usize>(),
        launched: count(|status| status.is_launched),
        compiled: count(|status| status.is_compiled),
        instances_left_out: overview.sampled.instances,
        reasons,
    }
}
