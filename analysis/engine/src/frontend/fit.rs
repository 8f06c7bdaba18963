//! How well a lowered kernel suits its target: what `#if` took out of it, and what it needs that the
//! target lacks.

use std::collections::BTreeSet;

use gpulint_hardware::{CudaArch, Target, Variant};
use gpulint_ir::{Availability, Lowered, Name, Note, Op, Program, Span, Support};
use gpulint_syntax::{BranchId, Conditionals, InactiveCode};

use super::effects;

const FIRST_WITH_CLUSTERS: u32 = 90;

/// The signs that code is written for another GPU, gravest first. Less is better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Misfit {
    /// The kernel does nothing, or most of it is compiled out.
    pub is_stub: bool,
    /// The target lacks one of its instructions.
    pub is_unsupported: bool,
    /// How many of its functions do nothing but fail, and test the architecture.
    pub failing_functions: usize,
}

#[derive(Default)]
pub(super) struct Fit {
    pub misfit: Misfit,
    /// The architectures that may suit it better, or show its other paths.
    pub candidates: BTreeSet<CudaArch>,
    /// The oldest architecture that has all its instructions, where the target lacks one.
    pub required: Option<CudaArch>,
    /// The inactive branches in the kernel's file that index memory on other architectures.
    pub other_paths: Vec<BranchId>,
    /// For each failing function, the inactive branches that hold its work. One that a macro disables has none.
    pub disabled: Vec<Vec<BranchId>>,
}

/// Why a kernel is not whole, if an inactive branch holds its body.
pub(super) fn compiled_out(conditionals: &Conditionals<'_>, lowered: &Lowered) -> Option<Name> {
    let entry = *lowered.program.entries.first()?;
    let inactive = |span| conditionals.inactive_code(span);
    let mut own = lowered.map.span(lowered.program.function(entry).site).into_iter();
    let most = own.find_map(|span| inactive(span).into_iter().find(|it| it.is_most_of_function));
    let InactiveCode { needs, .. } = most.or_else(|| {
        let is_idle = !effects::of(&lowered.program)[entry.index()].does_work;
        let functions = is_idle.then(|| functions(lowered)).into_iter().flatten();
        functions.flat_map(|(_, span)| inactive(span)).next()
    })?;
    Some(format!("its body is compiled out, and needs {needs}").into())
}

/// The cause, if a kernel is not understood and names a macro that an inactive branch defines.
pub(super) fn missing_macro(conditionals: &Conditionals<'_>, lowered: &Lowered) -> Option<Name> {
    let entry = lowered.program.function(*lowered.program.entries.first()?);
    entry.instructions().find(|instruction| matches!(instruction.op, Op::Unsupported { .. }))?;
    let (name, needs) = conditionals.hidden_macro(lowered.map.span(entry.site)?)?;
    Some(format!("the macro `{name}` is not defined, and needs {needs}").into())
}

impl Fit {
    pub fn of(conditionals: &Conditionals<'_>, lowered: &Lowered, arch: CudaArch) -> Self {
        let Lowered { program, map } = lowered;
        let Some(entry) = program.entries.first() else { return Self::default() };
        let (mut fit, effects) = (Self::default(), effects::of(program));
        fit.misfit.is_stub =
            !effects[entry.index()].does_work || compiled_out(conditionals, lowered).is_some();
        let home = map.span(program.function(*entry).site).map(|span| &span.file);
        for (index, span) in functions(lowered) {
            let only_fails = effects[index].may_fail && !effects[index].does_work;
            if fit.misfit.is_stub || only_fails {
                let mut tested = conditionals.architectures_of(span);
                tested.retain(|&other| other > arch);
                if only_fails && !tested.is_empty() {
                    fit.misfit.failing_functions += 1;
                    let inactive = conditionals.inactive_code(span);
                    fit.disabled.push(inactive.iter().map(|code| code.branch).collect());
                }
                fit.candidates.append(&mut tested);
            }
            if Some(&span.file) == home {
                for mut code in conditionals.inactive_code(span) {
                    if code.has_subscript && !code.architectures.is_empty() {
                        fit.other_paths.push(code.branch);
                        fit.candidates.append(&mut code.architectures);
                    }
                }
            }
        }
        let needs = requirements(program);
        let has_all = |arch: CudaArch| needs.iter().all(|need| has(arch, *need));
        if !has_all(arch) {
            fit.misfit.is_unsupported = true;
            fit.required = architectures().find(|&other| other > arch && has_all(other));
            fit.candidates.extend(fit.required);
        }
        fit
    }

    /// How many of the failing functions are sure to fail also in a unit whose active branches are these.
    pub fn still_failing(&self, is_active: impl Fn(BranchId) -> bool) -> usize {
        let stays = |branches: &&Vec<BranchId>| {
            !branches.is_empty() && !branches.iter().any(|&branch| is_active(branch))
        };
        self.disabled.iter().filter(stays).count()
    }
}

/// The index and the name's span of each function in the user's files.
fn functions(lowered: &Lowered) -> impl Iterator<Item = (usize, &Span)> {
    let functions = lowered.program.functions.iter().enumerate();
    let defined = functions.filter(|(_, function)| !function.blocks.is_empty());
    defined.filter_map(|(index, function)| Some((index, lowered.map.span(function.site)?)))
}

fn requirements(program: &Program) -> Vec<Availability> {
    let instructions = program.functions.iter().flat_map(|function| function.instructions());
    let noted = instructions.filter_map(|instruction| match instruction.op {
        Op::Note(Note::Requires { availability, .. }) => Some(availability),
        _ => None,
    });
    let cluster = program.attributes.cluster.map(|_| Availability::Since(FIRST_WITH_CLUSTERS));
    noted.chain(cluster).collect()
}

fn has(arch: CudaArch, need: Availability) -> bool {
    need.on(arch.capability).is_some_and(|support| match support {
        Support::Plain => true,
        Support::Family => arch.variant >= Variant::Family,
        Support::Specific => arch.variant == Variant::Specific,
    })
}

/// Each modelled architecture and its `a` variant, oldest first.
fn architectures() -> impl Iterator<Item = CudaArch> {
    let plain = Target::architectures().filter_map(Target::cuda_arch);
    plain.flat_map(|arch| [Some(arch), CudaArch::named(&(arch.real_name() + "a"))]).flatten()
}
