use std::collections::BTreeSet;

use gpulint_warp::{NarrowedSize, ProductKind};

use crate::fixes::widen;
use crate::{Code, Findings, HostContext, KernelContext, phrase, rule};

rule! {
    /// ## What it finds
    /// - Global pointers that are offset by a 32-bit product of a run-time stride and a block or loop
    ///   index.
    /// - Such a product that is then divided by a run-time value, as in `blockIdx.x * jobs / gridDim.x`.
    ///   The quotient fits, but the product need not.
    /// - A `size_t`, a 64-bit product or a tensor's `numel()` that becomes an `int` without a cast, and then
    ///   gives the size of an allocation, a copy or a grid, or a kernel's offset, or is kept in a field. A
    ///   value that is compared with a 32-bit limit is not flagged.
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
    checks: [Kernel(check_kernel), Host(check_host)],
}

/// The functions that count all of a tensor's elements, in a signed type.
const COUNTS: [&str; 3] = ["numel", "nelement", "NumElements"];

fn check_kernel(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let (patterns, mut seen) = (&kernel.facts.patterns, BTreeSet::new());
    let products = patterns.narrow_offsets.iter();
    for product in products.filter(|it| kernel.code.is_source(&it.place) && seen.insert(&it.place))
    {
        let bits = if product.is_signed { 31 } else { 32 };
        let (message, used, help) = match product.kind {
            ProductKind::Dividend => (
                format!("this 32-bit product wraps past 2^{bits} before it is divided"),
                "it is divided here",
                "cast one factor to a 64-bit type before multiplying",
            ),
            _ => (
                format!("this 32-bit offset wraps past 2^{bits} elements"),
                "it offsets a global pointer here",
                "cast one factor to a 64-bit type before multiplying, and keep the index in one",
            ),
        };
        findings
            .at(&product.place, message)
            .label(format!("grows with {}", phrase::names(&product.factors)))
            .related(kernel.code.span(&product.widened), used)
            .help(help)
            .fixes(widen::fixes(&kernel.code, product).unwrap_or_default());
    }
    report_sizes(&kernel.code, &patterns.narrowed_sizes, findings);
}

fn check_host(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    report_sizes(&host.code, &host.facts.narrowed_sizes, findings);
}

fn report_sizes(code: &Code<'_>, sizes: &[NarrowedSize], findings: &mut Findings<'_>) {
    for size in sizes.iter().filter(|size| code.is_source(&size.place)) {
        let spelled = size.place.last().and_then(|&site| code.spelled(site));
        let mut names = size.names.iter().map(|name| &**name).chain(spelled.as_deref());
        if size.is_count || names.any(|name| COUNTS.iter().any(|count| name.contains(count))) {
            findings
                .at(&size.place, "this 64-bit size is cut to 32 bits")
                .label("wrong past 2^31")
                .help("keep it in `size_t` or `int64_t`, or check that it fits");
        }
    }
}
