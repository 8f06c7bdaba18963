use gpulint_ir::{SiteId, Span};
use gpulint_warp::TensorParameter;

use super::pytorch;
use crate::{Code, Edit, Findings, Fix, HostContext, Safety, rule};

rule! {
    /// ## What it finds
    /// PyTorch operators that launch a kernel on their tensors before anything has chosen a device.
    ///
    /// An operator is a function that takes tensors and that nothing else in its file calls. A guard of any
    /// kind counts, and so does `cudaSetDevice`, also in a helper or in a caller in another file.
    ///
    /// ## Why it is wrong
    /// The kernel runs on the current device, and PyTorch does not change that for an extension. With a tensor on
    /// `cuda:1` it stops with an illegal memory access, or races with that device's work.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// #include <torch/extension.h>
    /// #include <ATen/cuda/CUDAContext.h>
    /// #include <c10/cuda/CUDAGuard.h>
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(torch::Tensor x) {
    ///     step<<<1024, 256, 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>());
    /// }
    /// ```
    /// ```cuda,clean
    /// #include <torch/extension.h>
    /// #include <ATen/cuda/CUDAContext.h>
    /// #include <c10/cuda/CUDAGuard.h>
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(torch::Tensor x) {
    ///     const c10::cuda::OptionalCUDAGuard device_guard(at::device_of(x));
    ///     step<<<1024, 256, 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>());
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// Each process sees one GPU, or the Python code calls the operator under `torch.cuda.device`.
    ///
    /// ## Fix safety
    /// Unsafe: the guard throws if its tensor is on the CPU.
    name: "missing-device-guard",
    severity: Hint,
    is_default: true,
    checks: [Host(check)],
}

fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    for operator in &host.facts.operators {
        let Some((launch, tensor)) = &operator.unguarded else { continue };
        let (function, name) = (&operator.function.name, &tensor.name);
        findings
            .at(launch, format!("`{function}` launches with no device guard"))
            .label("runs on the current device")
            .related(host.code.map.span(tensor.site), format!("`{name}` may be on another"))
            .help(format!("start `{function}` with `{}`", guard(tensor)))
            .fixes(fix(&host.code, tensor.site, &guard(tensor)));
    }
}

fn guard(tensor: &TensorParameter) -> String {
    format!("const c10::cuda::OptionalCUDAGuard device_guard(at::device_of({}));", tensor.name)
}

/// Puts the guard first in the body that follows a parameter.
fn fix(code: &Code<'_>, parameter: SiteId, guard: &str) -> Option<Fix> {
    let parameter =
        code.spelling(parameter).filter(|&span| Some(span) == code.map.span(parameter))?;
    let text = code.sources.text(&parameter.file)?;
    let after = text.offset(parameter.end);
    let rest = &text.text()[after..];
    // A brace before the closing parenthesis is a default argument's.
    let brace = rest
        .find('{')
        .filter(|&brace| rest[..brace].matches(')').count() > rest[..brace].matches('(').count())?;
    let start = text.position(after + brace + 1);
    let ends_line = rest[brace + 1..].lines().next()?.trim().is_empty();
    let inserted = match (start.line + 1..)
        .map_while(|line| Some((line, text.line(line)?)))
        .find(|(_, code)| !code.trim().is_empty())
    {
        Some((line, _)) if ends_line => format!("\n{}{guard}", text.indentation(line)),
        _ => format!(" {guard}"),
    };
    let mut edits = Vec::from_iter(pytorch::include(code, parameter, "c10/cuda/CUDAGuard.h"));
    edits.push(Edit::before(&Span { start, ..parameter.clone() }, inserted));
    Some(Fix::new("guard-device", Safety::Unsafe, "Add a device guard".to_owned(), edits))
}
