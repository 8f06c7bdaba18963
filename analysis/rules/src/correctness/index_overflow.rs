use gpulint_warp::Product;

use crate::fixes::widen;
use crate::gain::Cause;
use crate::{Code, Findings, HostContext, KernelContext, Severity, rule};

rule! {
    /// ## What it finds
    /// Products of run-time values that are computed in 32 bits and only then used as a 64-bit
    /// index or size.
    ///
    /// Code that stays in 32 bits throughout is not flagged (see `narrow-index`), nor are products
    /// with a small factor, such as `blockIdx.x * blockDim.x`, or whose factors the launch gives.
    /// It is only a hint where the product is first kept in a 32-bit variable, which says that the
    /// author expects it to fit, and where it is a divisor. In host code it is a warning only if it has three
    /// run-time factors or more, and goes to a kernel in 64 bits or is a whole size in bytes.
    ///
    /// ## Why it is wrong
    /// The wide type shows that the result may be large, but the multiplication wraps before it is
    /// widened. The code works until a tensor passes 2^31 elements.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void clear(float* matrix, int cols) {
    ///     int row = blockIdx.x;
    ///     size_t start = row * cols;
    ///     matrix[start + threadIdx.x] = 0;
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void clear(float* matrix, int cols) {
    ///     int row = blockIdx.x;
    ///     size_t start = static_cast<size_t>(row) * cols;
    ///     matrix[start + threadIdx.x] = 0;
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The sizes are known to stay small, or the product is a hash that is meant to wrap.
    ///
    /// ## Fix safety
    /// The fix multiplies by `ptrdiff_t{1}` first. It is safe where all the arithmetic is signed, so that
    /// overflow was undefined. It is unsafe where that is unsigned, as with `blockIdx.x`, and in a macro,
    /// a template over types or a whole argument of a call. An unsigned product gets it only if it is an
    /// offset or a size, so a hash keeps wrapping.
    name: "index-overflow",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check_kernel), Host(check_host)],
}

fn check_kernel(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    report(&kernel.code, &kernel.facts.patterns.widened_products, findings);
}

fn check_host(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    report(&host.code, &host.facts.widened_products, findings);
}

fn report(code: &Code<'_>, products: &[Product], findings: &mut Findings<'_>) {
    // In PTX every subscript is widened, whatever the source said.
    for product in products.iter().filter(|product| code.is_source(&product.place)) {
        // `v[a * b]` means the same for a container, whose `operator[]` takes a `size_t`, as for a pointer.
        if code.form(&product.widened).is_index {
            continue;
        }
        let finding = findings
            .at(&product.place, "this product is computed in 32 bits and only then widened to 64")
            .label(format!("wraps past 2^{}", if product.is_signed { 31 } else { 32 }))
            .related(code.span(&product.widened), "it is widened here")
            .help("cast one factor to a 64-bit type before multiplying");
        // One wider type for these variables mends every product of them in the function.
        let function = code.map.site(code.program.function(product.function).site);
        finding.cause = function.filter(|_| !product.factors.is_empty()).map(|function| Cause {
            owner: function.span.clone().unwrap_or_else(|| finding.span.clone()),
            subject: product.factors.join("*").into(),
        });
        if !product.is_at_risk {
            finding.at_most(Severity::Hint);
        }
        if is_one_expression(code, product) {
            finding.fixes(widen::fixes(code, product).unwrap_or_default());
        } else {
            finding.at_most(Severity::Hint).help(
                "cast one factor to a 64-bit type before multiplying, and keep the result in one",
            );
        }
    }
}

/// Whether the product is widened where it stands, with no 32-bit variable or result in between.
fn is_one_expression(code: &Code<'_>, product: &Product) -> bool {
    let [inner, outer] = [&product.place, &product.widened].map(|place| code.span(place));
    inner.zip(outer).is_some_and(|(inner, outer)| {
        inner.file == outer.file && outer.start <= inner.start && inner.end <= outer.end
    })
}
