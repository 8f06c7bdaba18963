//! Advice in CuTe's terms.

use gpulint_ir::HeaderLibrary;
use gpulint_warp::{AccessFacts, Sample};

use crate::KernelContext;

/// Rows of up to 2^8 accesses.
const MOST_SHIFT: u32 = 8;

pub(super) const THREAD_LAYOUT: &str =
    "give the thread layout stride 1 in the mode along which the tensor is contiguous";

/// Whether CuTe's own code makes the access.
pub(super) fn makes(kernel: &KernelContext<'_>, access: &AccessFacts) -> bool {
    let end = kernel.code.map.hidden_end(&access.place);
    end.is_some_and(|site| site.library == Some(HeaderLibrary::Cute))
}

/// The smallest `Swizzle<B, M, S>` that frees this request of conflicts, and keeps each lane's bytes together.
pub(super) fn swizzle_advice(
    kernel: &KernelContext<'_>,
    access: &AccessFacts,
    sample: &Sample,
) -> String {
    let is_free = |base: u32, bits: u32, shift: u32| {
        let swizzle = |offset: i64| offset ^ ((offset >> shift) & (((1 << bits) - 1) << base));
        let offsets = sample.offsets.iter().map(|offset| offset.map(swizzle)).collect();
        let swizzled = Sample { offsets, ..sample.clone() };
        swizzled
            .bank_schedule(kernel.target, access.width, access.operation, access.form)
            .worst_conflict()
            .is_none()
    };
    let base = access.width.max(4).ilog2();
    let mut choices = (1..=5).flat_map(|bits| (bits..=MOST_SHIFT).map(move |shift| (bits, shift)));
    let Some((bits, shift)) = choices.find(|&(bits, shift)| is_free(base, bits, shift)) else {
        return "pad a stride of the shared-memory layout, or compose it with a `Swizzle<B, M, S>`"
            .to_owned();
    };
    let object = access.object.map(|id| kernel.code.program.object(id));
    let element = object.filter(|it| {
        !it.is_dynamic && it.element_size.is_power_of_two() && it.element_size <= 1 << base
    });
    match element.map(|it| base - it.element_size.ilog2()) {
        Some(base) => {
            format!("compose the shared-memory layout with `Swizzle<{bits},{base},{shift}>`")
        }
        None => format!(
            "compose the shared-memory layout with `Swizzle<{bits},M,{shift}>`, where 2^M elements are {} bytes",
            1 << base
        ),
    }
}
