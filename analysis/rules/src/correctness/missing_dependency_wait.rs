use gpulint_ir::{Async, Function, Op, Program};

use crate::{Findings, HostContext, Severity, rule};

rule! {
    /// ## What it finds
    /// A kernel that is launched with programmatic stream serialisation, and reads what the kernel ahead of it writes before
    /// `cudaGridDependencySynchronize`. A load through `__ldg` or a `const __restrict__` pointer counts even after the wait.
    ///
    /// A buffer counts as written if the launch ahead takes it as a pointer that is not `const`. Where the caller makes that launch,
    /// a load before the wait is not flagged, since reading weights early is the point. A kernel that never waits is, and a read-only load after
    /// the wait is a hint.
    ///
    /// ## Why it is wrong
    /// The kernel may start while the one ahead still runs. A read-only load claims that its data never changes, so the compiler may move it
    /// above the wait.
    ///
    /// ## Example
    /// ```cuda,flagged,arch=sm_90
    /// __global__ void first(float* x) { x[threadIdx.x] = 1; }
    /// __global__ void second(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x]; }
    /// void run(float* x, float* y) {
    ///     cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
    ///     early.val.programmaticStreamSerializationAllowed = 1;
    ///     cudaLaunchConfig_t config = {dim3(1), dim3(256), 0, 0, &early, 1};
    ///     first<<<1, 256>>>(x);
    ///     cudaLaunchKernelEx(&config, second, x, y);
    /// }
    /// ```
    /// ```cuda,clean,arch=sm_90
    /// __global__ void first(float* x) { x[threadIdx.x] = 1; }
    /// __global__ void second(const float* x, float* y) {
    ///     cudaGridDependencySynchronize();
    ///     y[threadIdx.x] = x[threadIdx.x];
    /// }
    /// void run(float* x, float* y) {
    ///     cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
    ///     early.val.programmaticStreamSerializationAllowed = 1;
    ///     cudaLaunchConfig_t config = {dim3(1), dim3(256), 0, 0, &early, 1};
    ///     first<<<1, 256>>>(x);
    ///     cudaLaunchKernelEx(&config, second, x, y);
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The kernel ahead only reads that buffer, or writes another part of it.
    name: "missing-dependency-wait",
    severity: Warning,
    is_default: true,
    checks: [Host(check)],
}

fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    for (launch, analysis) in host.launches() {
        let (Some(dependent), Some(analysis)) = (&launch.dependent, analysis) else { continue };
        let (program, map) = (&analysis.instance.program, &analysis.instance.map);
        let loads = analysis.facts.hazards.unwaited_loads.iter();
        let never_waits = || analysis.facts.incomplete.is_empty() && !has_wait(program);
        let of_caller = loads
            .clone()
            .find(|load| dependent.follows_caller && (load.wait.is_some() || never_waits()));
        for load in
            loads.filter(|load| dependent.produced.contains(&load.parameter)).chain(of_caller)
        {
            let (Some(span), Some(parameters)) =
                (map.stack(&load.place).next(), program.entry_parameters())
            else {
                continue;
            };
            let name = &parameters[load.parameter].name;
            let (message, help) = match load.wait {
                None => (
                    format!("load from `{name}` does not wait for the kernel ahead"),
                    "call `cudaGridDependencySynchronize()` first",
                ),
                Some(_) => (
                    format!(
                        "read-only load from `{name}` may move above the wait for the kernel ahead"
                    ),
                    "load it without `__ldg`, through a pointer that is not both `const` and `__restrict__`",
                ),
            };
            let finding = findings.at_span(span, message).help(help);
            if dependent.follows_caller {
                finding.note("the caller launches the kernel ahead, which may write this buffer");
                finding.at_most(if load.wait.is_some() {
                    Severity::Hint
                } else {
                    Severity::Warning
                });
            }
            finding.kernel = Some(analysis.instance.kernel.name.clone());
            finding.scopes.push(analysis.instance.kernel.span.clone());
            finding.related(load.wait.as_ref().and_then(|wait| map.stack(wait).next()), "the wait");
            finding.related(
                dependent.ahead.as_ref().and_then(|ahead| host.code.span(ahead)),
                "this kernel may still be writing it",
            );
            finding.related(host.code.span(&launch.place), "this launch may start early");
        }
    }
}

fn has_wait(program: &Program) -> bool {
    let mut instructions = program.functions.iter().flat_map(Function::instructions);
    instructions
        .any(|each| matches!(&each.op, Op::Async { op, .. } if matches!(**op, Async::WaitForGrid)))
}
