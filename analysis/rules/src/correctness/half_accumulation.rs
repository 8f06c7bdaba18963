use crate::fixes::accumulator;
use crate::{Findings, KernelContext, rule};

rule! {
    /// ## What it finds
    /// A loop that adds to a `half` or `bfloat16` variable 64 times or more, or a number of times that
    /// is known only at run time. That includes a `scalar_t` that a dispatch macro makes one of those.
    ///
    /// Short loops, shuffle trees, sums in `half2` pairs and the accumulators of tensor cores are not flagged.
    ///
    /// ## Why it is wrong
    /// Each addition rounds to 11 bits, or to 8 in `bfloat16`. A sum of ones stops growing at 2048,
    /// or at 256, and a `half` overflows at 65504, which a sum of squares soon reaches.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void total(const half* in, half* out, int n) {
    ///     half sum = 0;
    ///     for (int i = threadIdx.x; i < n; i += blockDim.x) sum += in[i];
    ///     out[threadIdx.x] = sum;
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void total(const half* in, half* out, int n) {
    ///     float sum = 0;
    ///     for (int i = threadIdx.x; i < n; i += blockDim.x) sum += static_cast<float>(in[i]);
    ///     out[threadIdx.x] = sum;
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The loop is short for every real input, or the result must match a reference that rounds alike.
    ///
    /// ## Fix safety
    /// The fix declares the variable as a `float`. It is unsafe, since it changes the results. It is offered
    /// where the declaration names the 16-bit type, and the sum is only added to and then stored or converted.
    name: "half-accumulation",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let code = &kernel.code;
    // The types of an instance that nothing names are a guess.
    if kernel.instance.is_assumed {
        return;
    }
    for sum in kernel.facts.patterns.half_sums.iter().filter(|sum| code.is_source(&sum.carried_by))
    {
        let trips = match sum.additions {
            Some(count) => format!("this loop adds to it at least {count} times"),
            None => "the length of this loop is known only at run time".to_owned(),
        };
        findings
            .at(&sum.place, "this sum is kept in a 16-bit float")
            .label("rounds at every addition")
            .related(code.span(&sum.carried_by), trips)
            .note("a sum of ones stops growing at 2048 in `half`, and at 256 in `bfloat16`")
            .help("sum in a `float`, or in PyTorch in `at::opmath_type<scalar_t>`, and convert once at the end")
            .fixes(code.span(&sum.place).and_then(|span| accumulator::fix(code, span)));
    }
}
