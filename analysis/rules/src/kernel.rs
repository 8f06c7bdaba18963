//! The subject of kernel rules and of reports: a kernel instance under one launch, on one target.

use std::sync::Arc;

use gpulint_hardware::{self as hardware, Occupancy, Target};
use gpulint_ir::{Name, Program, Site, SourceMap, Span};
use gpulint_timing::{Estimate, Execution};
use gpulint_warp::{Incomplete, KernelFacts, Launch, Workload};

use crate::{Compiled, KernelLanguage, Resources, phrase};

/// Why a template is not analysed.
pub const NO_INSTANCE: &str =
    "no instance of the template was found (`// gpulint: instantiate=<...>` gives one)";

/// The definition of a `__global__` function, which all instances of a template share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    pub name: Name,
    pub qualified_name: Name,
    /// The name in its definition.
    pub span: Span,
    /// The whole definition; equal to `span` where only compiled code is at hand.
    pub definition: Span,
    /// Every launch of any instance in this translation unit.
    pub launches: Vec<LaunchSite>,
    /// Whether another translation unit launches it too, so that `launches` is not all.
    pub is_launched_elsewhere: bool,
}

impl Kernel {
    /// Whether a span starts in the kernel's own text, and not in a helper or a macro.
    pub(crate) fn holds(&self, span: &Span) -> bool {
        span.file == self.definition.file && self.definition.contains(span.start)
    }
}

/// A kernel with its template arguments, lowered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instance {
    pub kernel: Arc<Kernel>,
    pub template_arguments: Vec<Name>,
    /// The template arguments are plausible ones that the source does not give.
    pub is_assumed: bool,
    pub program: Arc<Program>,
    pub map: SourceMap,
}

impl Instance {
    /// `transpose<float, 32>`.
    pub fn display_name(&self) -> String {
        phrase::instance_label(&self.kernel.name, &self.template_arguments)
    }

    /// With all its arguments, so that no other instance has it.
    pub fn full_name(&self) -> String {
        phrase::instance_name(&self.kernel.name, &self.template_arguments)
    }

    /// A gap that names a member of a guessed type is the fault of the guess.
    fn without_guesses(&self, gap: &Incomplete) -> Incomplete {
        let is_guess =
            |argument: &Name| self.is_assumed && gap.reason.contains(&format!("`{argument}::"));
        match self.template_arguments.iter().any(is_guess) {
            true => Incomplete { place: Vec::new(), reason: NO_INSTANCE.into() },
            false => gap.clone(),
        }
    }

    /// The note for a finding that rests on guessed template arguments.
    pub(crate) fn assumption(&self) -> Option<String> {
        self.is_assumed.then(|| format!("assumes `{}`: no instance was found", self.display_name()))
    }
}

/// One launch in the source, with what the host code gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaunchSite {
    /// From the kernel's name to the `>>` of its `>>>`. Baselines hold this text.
    pub span: Span,
    /// The calls that lead there, innermost first.
    pub callers: Vec<Span>,
    /// The expressions between `<<<` and `>>>`: two to four, or none for other spellings.
    pub configuration: Vec<Site>,
    pub block: [Option<u32>; 3],
    pub grid: [Option<u32>; 3],
    pub dynamic_shared: Option<u32>,
    /// The positions of the pointer arguments that point into the same buffer as another.
    pub aliased: Vec<usize>,
    /// False where the block is one of several that a run-time value picks from.
    pub is_definite: bool,
    /// Whether even the conditions that lead here leave that choice open.
    pub is_one_of_several: bool,
    /// Whether a condition on the way here tests a property of the GPU.
    pub tests_device: bool,
}

/// An instance, evaluated under one launch on one target.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    pub instance: Arc<Instance>,
    pub target: Target,
    /// Nothing names a target, so this one is only the default.
    pub is_target_assumed: bool,
    pub launch: Launch,
    pub block_from: BlockSource,
    /// The launches that it stands for; empty if none was found.
    pub sites: Vec<LaunchSite>,
    /// Why there may be launches or instances that no analysis stands for.
    pub left_out: Vec<Name>,
    pub facts: Arc<KernelFacts>,
    pub resources: Resources,
    pub compiled: Option<Arc<Compiled>>,
}

impl Analysis {
    /// An analysis whose resources are those that the evaluator estimated.
    pub fn new(
        instance: Arc<Instance>,
        target: Target,
        launch: Launch,
        block_from: BlockSource,
        sites: Vec<LaunchSite>,
        facts: Arc<KernelFacts>,
    ) -> Self {
        let unused = (!facts.uses_dynamic_shared).then_some(0);
        // A kernel that uses `setmaxnreg` starts with all the registers that its bounds allow.
        let bounds = &instance.program.attributes;
        let pool = bounds.max_threads.filter(|_| !facts.hazards.reallocations.is_empty());
        let pool = pool.and_then(|threads| target.register_budget(threads, bounds.least_blocks()));
        let resources = Resources {
            registers: pool.unwrap_or(facts.registers.count),
            static_shared: facts.static_shared,
            dynamic_shared: launch.dynamic_shared.map(u64::from).or(unused),
            ..Resources::default()
        };
        Self {
            instance,
            target,
            is_target_assumed: false,
            launch,
            block_from,
            sites,
            left_out: Vec::new(),
            facts,
            resources,
            compiled: None,
        }
    }

    /// All that could hide a finding: what neither the source nor the PTX could analyse, and what
    /// was left out.
    pub fn gaps(&self) -> impl Iterator<Item = Incomplete> {
        let is_whole = self.compiled.as_ref().is_some_and(|compiled| compiled.is_whole);
        let not_understood = if is_whole { &[] } else { &self.facts.incomplete[..] };
        let of_kernel = |reason: &Name| Incomplete { place: Vec::new(), reason: reason.clone() };
        let in_code = not_understood
            .iter()
            .chain(&self.facts.unchecked)
            .map(|gap| self.instance.without_guesses(gap));
        in_code.chain(self.left_out.iter().map(of_kernel))
    }

    pub fn language(&self) -> KernelLanguage {
        self.compiled.as_ref().map(|compiled| compiled.language).unwrap_or_default()
    }

    pub fn threads(&self) -> u32 {
        self.launch.threads().try_into().unwrap_or(u32::MAX)
    }

    /// What one block asks of a multiprocessor.
    pub fn demand(&self) -> hardware::Demand {
        self.resources.demand(self.threads())
    }

    /// The first call runs the kernel once more.
    pub fn workload(&self) -> Option<&Workload> {
        let run = || gpulint_warp::workload(&self.instance.program, &self.launch, self.target);
        self.facts.workload.get_or_init(run).as_ref()
    }

    /// The launch, for the timing model.
    pub fn execution(&self) -> Option<Execution> {
        let mut execution =
            Execution::new(self.workload()?.clone(), &self.launch, self.target, self.demand())?;
        if let Some(counts) = self.compiled.as_ref().and_then(|compiled| compiled.counts) {
            execution.add_spills(counts.spills, self.resources.stack.unwrap_or(0));
        }
        Some(execution)
    }

    /// `None` where too little of the kernel is understood.
    pub fn time(&self) -> Option<Estimate> {
        self.execution()
            .filter(|execution| !execution.workload.is_partial)
            .map(|execution| execution.estimate())
    }

    pub fn occupancy(&self) -> Occupancy {
        self.target.occupancy(&self.demand())
    }
}

/// Where the block shape that was analysed comes from, most trusted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum BlockSource {
    /// Every dimension is known at a launch.
    Launch,
    /// A comment, a setting or `--block`.
    Annotation,
    LaunchBounds,
    /// Guessed from the kernel's use of `threadIdx`, also where a launch's block is a run-time value.
    Assumed,
}

impl BlockSource {
    /// The block of a kernel whose launch gives none, and where it comes from.
    pub fn fallback(
        program: &Program,
        configured: Option<[u32; 3]>,
        guess: impl FnOnce() -> [u32; 3],
    ) -> ([u32; 3], BlockSource) {
        let attributes = &program.attributes;
        match (configured, attributes.required_block, attributes.max_threads) {
            (Some(block), ..) => (block, BlockSource::Annotation),
            (_, Some(block), _) => (block, BlockSource::LaunchBounds),
            (.., Some(_)) => (guess(), BlockSource::LaunchBounds),
            _ => (guess(), BlockSource::Assumed),
        }
    }
}

impl BlockSource {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Launch => "launch",
            Self::Annotation => "annotation",
            Self::LaunchBounds => "launch-bounds",
            Self::Assumed => "assumed",
        }
    }

    /// Whether the user's code or settings state the shape. No error may rest on any other.
    pub fn is_stated(self) -> bool {
        matches!(self, Self::Launch | Self::Annotation)
    }
}
