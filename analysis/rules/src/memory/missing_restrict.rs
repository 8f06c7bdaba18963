use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Range;

use gpulint_ir::{Feature, Parameter, Span};
use gpulint_warp::Operation;

use crate::fixes::scan::{self, Region};
use crate::{Condition, Edit, Findings, Fix, KernelContext, LaunchSite, Safety, phrase, rule};

rule! {
    /// ## What it finds
    /// Loads that repeat an earlier one because a store through another pointer may have changed
    /// the value.
    ///
    /// Kernels that use programmatic dependent launch are not flagged: there `__restrict__` lets
    /// loads move ahead of the wait for the previous grid.
    ///
    /// ## Why it is slow
    /// Unless pointers are `__restrict__`, the compiler must assume that they overlap, and read
    /// memory again after each store.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void both(const float* a, float* twice, float* half) {
    ///     twice[threadIdx.x] = a[threadIdx.x] * 2;
    ///     half[threadIdx.x] = a[threadIdx.x] / 2;
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void both(const float* __restrict__ a, float* __restrict__ twice, float* __restrict__ half) {
    ///     twice[threadIdx.x] = a[threadIdx.x] * 2;
    ///     half[threadIdx.x] = a[threadIdx.x] / 2;
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// Callers may pass overlapping buffers, as for an update in place.
    ///
    /// ## Fix safety
    /// The fix adds `__restrict__`, and `const` to a pointer that is only read. It is unsafe: the
    /// results change if a caller passes overlapping buffers. It is not offered where a launch passes one
    /// buffer for two of those pointers.
    name: "missing-restrict",
    severity: Warning,
    is_default: false,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    if kernel.facts.features.contains(&Feature::DependentLaunch) {
        return;
    }
    let fixes = LazyCell::new(|| [true, false].map(|adds_const| fix(kernel, adds_const)));
    let gain = LazyCell::new(|| {
        let is_reload =
            |place: &[_]| kernel.facts.patterns.reloads.iter().any(|reload| reload.place == place);
        kernel
            .gain(|launch| {
                launch.remove_accesses(|access| {
                    access.operation == Operation::Load && is_reload(&access.place)
                })
            })
            .shared_by(kernel, "")
    });
    // PTX does not record the qualifier.
    for reload in
        kernel.facts.patterns.reloads.iter().filter(|reload| kernel.code.is_source(&reload.place))
    {
        let (loaded, stored) = (&reload.loaded, &reload.stored);
        let message = format!("`{loaded}` is read again because `{stored}` may overlap it");
        findings
            .at(&reload.place, message)
            .label("this value was already loaded")
            .related(kernel.code.span(&reload.store), "this store may have changed it")
            .help(format!(
                "declare `{loaded}` as `const` and both as `__restrict__`, or keep the value in a \
                 variable"
            ))
            .fixes(fixes.iter().flatten().cloned())
            .cost(1.0)
            .weigh(&gain);
    }
}

/// Qualifies every pointer that takes part in a reload. `__restrict__` is no part of the function's
/// type, so other declarations stay valid. `const` is, so the fix comes with it and without.
fn fix(kernel: &KernelContext<'_>, adds_const: bool) -> Option<Fix> {
    let program = kernel.code.program;
    let reloads = &kernel.facts.patterns.reloads;
    let takes_part = |parameter: &&Parameter| {
        reloads.iter().any(|reload| [&reload.loaded, &reload.stored].contains(&&parameter.name))
    };
    let all = program.entry_parameters()?.iter().enumerate();
    let (positions, mut parameters): (Vec<usize>, Vec<&Parameter>) =
        all.filter(|(_, parameter)| takes_part(parameter)).unzip();
    let is_aliased = |launch: &LaunchSite| launch.aliased.iter().any(|it| positions.contains(it));
    parameters.retain(|parameter| !parameter.is_restrict);
    if parameters.is_empty() || kernel.kernel().launches.iter().any(is_aliased) {
        return None;
    }
    let edit = |parameter: &&Parameter| {
        let region = Region::new(kernel.code.sources, kernel.code.spelling(parameter.site)?)?;
        let name = scan::occurrences(&region.code, &parameter.name)
            .last()
            .filter(|name| !region.code[name.end..].contains('['))?;
        Some(Edit::before(&region.span(name), "__restrict__ "))
    };
    let mut edits: Vec<Edit> = parameters.iter().map(edit).collect::<Option<_>>()?;
    let names = phrase::names(parameters.iter().map(|parameter| &parameter.name));
    let mut title = format!("Declare {names} `__restrict__`");
    if adds_const {
        let (names, added): (Vec<_>, Vec<_>) = parameters
            .iter()
            .filter_map(|parameter| Some((&parameter.name, make_const(kernel, parameter)?)))
            .unzip();
        if names.is_empty() || kernel.kernel().is_launched_elsewhere {
            return None;
        }
        title += &format!(", and {} `const`", phrase::names(names));
        edits.extend(added);
    }
    let fix = Fix::new("restrict", Safety::Unsafe, title, edits);
    Some(fix.only_if(adds_const.then_some(Condition::NoOtherDeclaration)))
}

/// Adds `const` to a plain pointer whose every use reads an element.
fn make_const(kernel: &KernelContext<'_>, parameter: &Parameter) -> Option<Edit> {
    let declaration = kernel.code.spelling(parameter.site).filter(|_| !parameter.is_read_only)?;
    let rest = Span { start: declaration.end, ..kernel.kernel().definition.clone() };
    let region = Region::new(kernel.code.sources, &rest)?;
    let (mut loads, mut others) = (BTreeSet::new(), BTreeSet::new());
    for access in &kernel.facts.accesses {
        let site = access.place.last().and_then(|&site| kernel.code.spelling(site));
        let start = site.and_then(|site| region.range(site)).map(|range| range.start);
        if access.operation == Operation::Load { &mut loads } else { &mut others }.extend(start);
    }
    // A use with no load of its own binds a reference, or lies in code that this instance leaves out.
    let is_read = |name: Range<usize>| {
        region.code[name.end..].starts_with('[')
            && loads.contains(&name.start)
            && !others.contains(&name.start)
    };
    let is_plain = kernel.code.snippet(declaration)?.matches('*').count() == 1;
    (is_plain && scan::occurrences(&region.code, &parameter.name).all(is_read))
        .then(|| Edit::before(declaration, "const "))
}
