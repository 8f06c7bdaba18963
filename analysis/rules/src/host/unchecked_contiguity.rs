use crate::{Findings, HostContext, rule};

rule! {
    /// ## What it finds
    /// PyTorch operators that pass the `data_ptr` of an argument to a kernel, and never look at its strides.
    ///
    /// A call of `is_contiguous`, `stride` or `strides` counts, and so does an accessor, also in a macro, a helper
    /// or a caller in another file. Tensors that the operator allocates, or gets from `contiguous()`, are not flagged.
    ///
    /// ## Why it is wrong
    /// A transposed, sliced or expanded tensor has the right sizes, but its elements lie elsewhere. The kernel
    /// then gives wrong results with no error, or leaves the tensor's memory.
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
    ///     TORCH_CHECK(x.is_contiguous());
    ///     step<<<1024, 256, 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>());
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The Python code calls `contiguous()` first, or the tensor has one element. A caller is not seen if it is
    /// compiled out, or lies in a header that this file does not include.
    name: "unchecked-contiguity",
    severity: Hint,
    is_default: true,
    checks: [Host(check)],
}

fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    for operator in &host.facts.operators {
        let Some((launch, first)) = operator.assumed_dense.first() else { continue };
        let (function, name) = (&operator.function.name, &first.name);
        let finding = findings
            .at(launch, format!("`{function}` does not check that `{name}` is contiguous"))
            .label("the kernel gets its data and no strides")
            .related(host.code.map.span(first.site), "this may be a view")
            .help(format!(
                "add `TORCH_CHECK({name}.is_contiguous())`, or pass `{name}.contiguous()`"
            ));
        let others: Vec<_> = operator.assumed_dense[1..]
            .iter()
            .map(|(_, tensor)| format!("`{}`", tensor.name))
            .collect();
        finding.notes(
            (!others.is_empty()).then(|| format!("nor does it check {}", others.join(", "))),
        );
    }
}
