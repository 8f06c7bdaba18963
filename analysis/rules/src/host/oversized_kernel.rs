//! The part of `invalid-launch` that needs no host code: a Triton kernel, PTX or a binary of which
//! not one block fits on the target.

use gpulint_hardware::Limiter;

use crate::{BlockSource, Evidence, Findings, KernelContext, phrase};

const STILL_CACHED: &str =
    "Triton's cache also keeps specialisations that are no longer launched; clear it to drop those";

pub(super) fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let Some((fact, help)) = shared_memory(kernel).or_else(|| block(kernel)) else { return };
    let message = format!("a launch of `{}` fails: {fact}", kernel.kernel().name);
    findings
        .at_span(&kernel.kernel().span, message)
        .label("the kernel never runs")
        .notes(kernel.assumptions(&[]))
        .notes(kernel.is_triton().then(|| STILL_CACHED.to_owned()))
        .help(help);
}

fn is_exceeded(kernel: &KernelContext<'_>, limiter: Limiter) -> bool {
    kernel.compiled.is_some()
        && !kernel.instance.is_assumed
        && kernel.target.blocks_allowed(limiter, &kernel.demand()) == Some(0)
}

fn shared_memory(kernel: &KernelContext<'_>) -> Option<(String, &'static str)> {
    // A launch in host code is reported there.
    if !kernel.sites.is_empty() || !is_exceeded(kernel, Limiter::SharedMemory) {
        return None;
    }
    let (target, words) = (kernel.target, kernel.words());
    let fact = format!(
        "it needs {} of {}, and {target} has {} for a {}",
        phrase::bytes(kernel.demand().shared_bytes),
        words.shared_memory,
        phrase::bytes(target.limits().shared_per_block_opt_in),
        words.block
    );
    let help = if kernel.is_triton() {
        "lower `num_stages`, or use smaller tiles"
    } else {
        "use smaller tiles"
    };
    Some((fact, help))
}

fn block(kernel: &KernelContext<'_>) -> Option<(String, &'static str)> {
    let is_required = kernel.code.program.attributes.required_block == Some(kernel.launch.block);
    let is_in_host_code = kernel.block_from == BlockSource::Launch && !kernel.sites.is_empty();
    if is_in_host_code || !(is_required || kernel.block_from.is_stated()) {
        return None;
    }
    let (target, words, threads) = (kernel.target, kernel.words(), kernel.threads());
    let fact = if is_exceeded(kernel, Limiter::Warps) {
        let most = target.limits().threads_per_block;
        format!("its {} has {threads} threads, and {target} allows {most}", words.block)
    } else if is_exceeded(kernel, Limiter::Registers)
        && kernel.resources.evidence == Evidence::Compiled
    {
        let used = kernel.resources.registers + kernel.resources.accumulator_registers;
        let (used, most) =
            (phrase::count(used, words.register), target.register_budget(threads, 1)?);
        format!("it uses {used}, and {threads} threads may have {most} each on {target}")
    } else {
        return None;
    };
    let help = match kernel.is_triton() {
        true => "lower `num_warps`",
        false => "launch fewer threads, or build it with `__launch_bounds__` for this many",
    };
    Some((fact, help))
}
