use crate::fixes::widen;
use crate::{Findings, KernelContext, phrase, rule};

rule! {
    /// ## What it finds
    /// Global pointers that are offset by a 32-bit product of a run-time stride and a block or loop
    /// index.
    ///
    /// ## Why it is wrong
    /// The product wraps once the buffer passes 2^31 elements, which is 8 GB of `float`. Most
    /// kernels never see such a buffer, which is why this rule is off by default.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void clear(float* matrix, int cols) { matrix[blockIdx.x * cols + threadIdx.x] = 0; }
    /// ```
    /// ```cuda,clean
    /// __global__ void clear(float* matrix, size_t cols) { matrix[blockIdx.x * cols + threadIdx.x] = 0; }
    /// ```
    ///
    /// ## When to ignore it
    /// The host checks the size. 32-bit indices save registers and instructions.
    ///
    /// ## Fix safety
    /// As for `index-overflow`. There is no fix where a 32-bit variable holds the offset.
    name: "narrow-index",
    severity: Warning,
    is_default: false,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let products = &kernel.facts.patterns.narrow_offsets;
    for product in products.iter().filter(|product| kernel.code.is_source(&product.place)) {
        let bits = if product.is_signed { 31 } else { 32 };
        findings
            .at(&product.place, format!("this 32-bit offset wraps past 2^{bits} elements"))
            .label(format!("grows with {}", phrase::names(&product.factors)))
            .related(kernel.code.span(&product.widened), "it offsets a global pointer here")
            .help("cast one factor to a 64-bit type before multiplying, and keep the index in one")
            .fixes(widen::fixes(&kernel.code, product).unwrap_or_default());
    }
}
