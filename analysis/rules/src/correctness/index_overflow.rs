use std::collections::BTreeMap;

use gpulint_warp::{Product, ProductKind};

use crate::fixes::widen;
use crate::gain::Cause;
use crate::{Code, Findings, HostContext, KernelContext, Severity, rule};

rule! {
    /// ## What it finds
    /// Products of run-time values that are computed in 32 bits and only then used as a 64-bit
    /// index or size, also as one part of a sum whose other part is widened in time.
    ///
    /// So is `blockIdx.x * blockDim.x` in a 64-bit index, where the grid can pass 2^32 threads: the
    /// kernel tests the index against a 64-bit count, has no grid-stride loop, and is launched with a
    /// one-dimensional grid of unknown size.
    ///
    /// Code that stays in 32 bits throughout is not flagged (see `narrow-index`), nor are other products
    /// with a small factor, or those whose factors the launch gives.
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
    let is_launched = !kernel.sites.is_empty();
    report(&kernel.code, &kernel.facts.patterns.widened_products, is_launched, findings);
}

fn check_host(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    report(&host.code, &host.facts.widened_products, false, findings);
}

/// For each widening, the innermost product that it spells out, else the innermost; each place once.
fn chosen<'a>(code: &Code<'_>, products: &'a [Product]) -> impl Iterator<Item = &'a Product> {
    let mut chosen: BTreeMap<_, &Product> = BTreeMap::new();
    for products in products.chunk_by(|a, b| a.widened == b.widened) {
        let spelled = products.iter().find(|product| is_one_expression(code, product));
        let product = spelled.unwrap_or(&products[0]);
        // In PTX every subscript is widened, whatever the source said. `v[a * b]` means the same for a
        // container, whose `operator[]` takes a `size_t`, as for a pointer.
        if code.is_source(&product.place) && !code.form(&product.widened).is_index {
            let known = chosen.entry(&product.place).or_insert(product);
            if spelled.is_some() && !is_one_expression(code, known) {
                *known = product;
            }
        }
    }
    chosen.into_values()
}

fn report(code: &Code<'_>, products: &[Product], is_launched: bool, findings: &mut Findings<'_>) {
    for product in chosen(code, products) {
        let is_thread_index = product.kind == ProductKind::ThreadIndex;
        if is_thread_index && !(is_launched && is_one_expression(code, product)) {
            continue;
        }
        let finding = findings
            .at(&product.place, "this product is computed in 32 bits and only then widened to 64")
            .label(format!("wraps past 2^{}", if product.is_signed { 31 } else { 32 }))
            .related(code.span(&product.widened), "it is widened here")
            .help("cast one factor to a 64-bit type before multiplying");
        if is_thread_index {
            finding.note(
                "the index is tested against a 64-bit count, so the grid may pass 2^32 threads",
            );
        }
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
