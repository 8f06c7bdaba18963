use crate::{Findings, KernelContext, rule};

rule! {
    /// ## What it finds
    /// Kernels for which ptxas says that it runs `wgmma` instructions one after another, or adds a wait for them. It needs a compiler.
    ///
    /// An arrival that ptxas adds is only a hint, since it stops nothing.
    ///
    /// ## Why it is slow
    /// The tensor cores reach their rate only with several products in flight. ptxas says so in a line of its verbose output, which few builds show.
    ///
    /// ## Example
    /// ```cuda,flagged,arch=sm_90a,compile=always
    /// #define WGMMA(text) asm volatile(text : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(a), "l"(b) : "memory")
    /// #define PRODUCT WGMMA("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;")
    /// __global__ void twice(unsigned long long a, unsigned long long b, float scale, float* out) {
    ///     float d[4] = {};
    ///     WGMMA("wgmma.fence.sync.aligned;");
    ///     PRODUCT;
    ///     d[0] *= scale;
    ///     PRODUCT;
    ///     WGMMA("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
    ///     out[threadIdx.x] = d[0] + d[1] + d[2] + d[3];
    /// }
    /// void run(float* out) { twice<<<1, 128>>>(0, 0, 2, out); }
    /// ```
    /// ```cuda,clean,arch=sm_90a,compile=always
    /// #define WGMMA(text) asm volatile(text : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(a), "l"(b) : "memory")
    /// #define PRODUCT WGMMA("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;")
    /// __global__ void twice(unsigned long long a, unsigned long long b, float scale, float* out) {
    ///     float d[4] = {};
    ///     WGMMA("wgmma.fence.sync.aligned;");
    ///     PRODUCT;
    ///     PRODUCT;
    ///     WGMMA("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
    ///     d[0] *= scale;
    ///     out[threadIdx.x] = d[0] + d[1] + d[2] + d[3];
    /// }
    /// void run(float* out) { twice<<<1, 128>>>(0, 0, 2, out); }
    /// ```
    ///
    /// ## When to ignore it
    /// The products are a small part of the kernel's time.
    name: "serialized-wgmma",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let Some(compiled) = &kernel.compiled else { return };
    let wait = compiled.injected.iter().find(|(instruction, _)| instruction.ends_with("wait"));
    let cause = wait.or(compiled.injected.first());
    let message = match (&compiled.serialized_products, cause) {
        (Some(_), _) => {
            "ptxas runs this kernel's `wgmma` instructions one after another".to_owned()
        }
        (None, Some((instruction, _))) => {
            format!("ptxas adds a `{instruction}` that the source lacks")
        }
        (None, None) => return,
    };
    let finding = findings.at_span(
        cause.and_then(|(_, span)| span.as_ref()).unwrap_or(&kernel.kernel().span),
        message,
    );
    finding
        .notes(compiled.serialized_products.iter().map(|reason| format!("its reason: {reason}")));
    finding.help("use no accumulator or register operand between `wgmma.fence` and the wait, and inline all calls");
    for (instruction, span) in &compiled.injected {
        finding.related(span.as_ref(), format!("it adds a `{instruction}` here"));
    }
    if compiled.serialized_products.is_none() && wait.is_none() {
        finding.at_most(crate::Severity::Hint);
    }
}
