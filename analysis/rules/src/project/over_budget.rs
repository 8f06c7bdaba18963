use gpulint_hardware::Demand;

use crate::{BlockSource, Evidence, Findings, KernelContext, Severity, phrase, rule};

rule! {
    /// ## What it finds
    /// Kernels that pass a budget for registers, spills, shared memory or occupancy in `gpulint.toml`.
    ///
    /// ```toml
    /// [kernels."gemm_*".budget]
    /// registers = 128
    /// spill-bytes = 0
    /// occupancy-percent = 25
    /// ```
    ///
    /// Spills need a compiler. Without one, registers count only as far as the estimate is sure of
    /// them, and the finding is a warning.
    ///
    /// ## Why it matters
    /// A tuned kernel can lose a block on each SM to an edit in a helper or to a new compiler, and no
    /// test of its results would notice.
    ///
    /// ## When to ignore it
    /// Never: if a measurement shows that the new figure is worth it, change the budget.
    name: "over-budget",
    severity: Error,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let (budget, resources, words) = (kernel.budget, &kernel.resources, kernel.words());
    let is_estimate = resources.evidence == Evidence::Source;
    let about = if is_estimate { "about " } else { "" };
    let registers = resources.fewest_registers();
    let best = kernel.target.occupancy(&Demand { registers, ..kernel.demand() }).fraction();
    let has_block = kernel.block_from != BlockSource::Assumed;
    let (spilled, shared) = (resources.spilled_bytes(), resources.known_shared());
    let excesses = [
        budget.registers.filter(|&most| registers > most).map(|most| {
            format!(
                "{about}{} (at most {most})",
                phrase::count(resources.registers, words.register)
            )
        }),
        budget
            .spill_bytes
            .filter(|&most| spilled > most)
            .map(|most| format!("{} of spills (at most {most})", phrase::count(spilled, "byte"))),
        budget.shared_bytes.filter(|&most| shared > most).map(|most| {
            format!("{} of {} (at most {most})", phrase::count(shared, "byte"), words.shared_memory)
        }),
        budget.occupancy_percent.filter(|&least| has_block && best * 100.0 < least).map(|least| {
            let percent = phrase::percent(kernel.occupancy().fraction());
            format!("{about}{percent} occupancy (at least {least}%)")
        }),
    ];
    if excesses.iter().all(Option::is_none) {
        return;
    }
    let (name, excesses) = (&kernel.kernel().name, phrase::list(excesses.into_iter().flatten()));
    let message = format!("`{name}` is over its budget on {}: {excesses}", kernel.target);
    let finding = findings.at_span(&kernel.kernel().span, message).cost(resources.registers.into());
    finding.notes(kernel.assumptions(&[]));
    if is_estimate {
        finding
            .at_most(Severity::Warning)
            .note("no compiler was used, so registers are an estimate");
    }
}
