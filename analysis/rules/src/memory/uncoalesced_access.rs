use gpulint_ir::{Name, Space};
use gpulint_warp::{AccessFacts, AccessForm, Stride};

use super::access::{Costly, costly, is_contiguous, weighed};
use super::cute;
use crate::fixes::swap_axes;
use crate::{Findings, KernelContext, Severity, phrase, rule};

rule! {
    /// ## What it finds
    /// Accesses to global memory that move at least twice the sectors that their bytes need.
    ///
    /// It is only a hint where the stride is a parameter that may well be 1. Indices that are loaded
    /// from memory are never flagged.
    ///
    /// ## Why it is slow
    /// Global memory moves in sectors of 32 bytes. When the 32 lanes of a warp read neighbouring
    /// floats, 4 sectors serve them all. When each lane reads from another row it takes 32, and seven
    /// eighths of the traffic is waste.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void scale(float* matrix, int n) {
    ///     int row = blockIdx.x * blockDim.x + threadIdx.x;
    ///     int column = blockIdx.y * blockDim.y + threadIdx.y;
    ///     if (row < n && column < n) matrix[row * n + column] *= 2;
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void scale(float* matrix, int n) {
    ///     int row = blockIdx.y * blockDim.y + threadIdx.y;
    ///     int column = blockIdx.x * blockDim.x + threadIdx.x;
    ///     if (row < n && column < n) matrix[row * n + column] *= 2;
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The access runs rarely, the data is small enough to stay in cache, or the layout is fixed
    /// and staging it through shared memory would cost more than it saves.
    ///
    /// ## Fix safety
    /// The fix makes `threadIdx.x` and `threadIdx.y` change places, and turns the block at each launch
    /// to match. Every element is still handled once. It is unsafe because a launch that gpulint did
    /// not see would keep the old shape.
    name: "uncoalesced-access",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

/// A few lanes that each write a result cannot do better, and cost little.
const FEWEST_LANES: usize = 5;
/// A contiguous run that starts in mid-sector takes one more, which doubles a narrow request.
const MISALIGNMENT: f64 = 1.0;
/// The widest stride that still looks like the size of a struct.
const LARGEST_RECORD: u64 = 128;

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let words = kernel.words();
    let swap = std::cell::LazyCell::new(|| swap_axes::fix(kernel));
    let mut all = costly(kernel, Space::Global, kernel.thresholds.uncoalesced_access_ratio);
    all.retain(|it| {
        // The sectors that a copy's shared side adds are that side's fault.
        let is_tidy_copy = it.access.form == AccessForm::AsyncCopy && is_contiguous(it.access);
        !is_tidy_copy
            && it.active_lanes() >= FEWEST_LANES
            && it.mean.cost - it.mean.ideal > MISALIGNMENT
    });
    // Accesses whose threads are equally far apart follow from one layout, or one mapping of threads.
    for (costly, gain) in
        weighed(kernel, all, |costly| costly.distance().unwrap_or_else(|| costly.array()))
    {
        let Costly { access, mean, .. } = costly;
        let mut message = format!(
            "{} moves {} instead of {}",
            costly.subject("global memory"),
            phrase::count(phrase::figure(mean.cost), words.sector),
            phrase::figure(mean.ideal),
        );
        if let Some(Stride::Symbolic { may_be_one: Some(factor), element_bytes, .. }) =
            &access.stride
        {
            // A stride in bytes is contiguous at the size of an element.
            let contiguous = (access.width / element_bytes).max(1);
            message += &format!(", unless `{factor}` is {contiguous}");
        }
        let finding = findings.at(&access.place, message).cost(costly.excess());
        finding.label(match costly.distance() {
            Some(distance) => format!("neighbouring threads are {distance} apart"),
            None => format!("the lanes of a {} are scattered over memory", words.warp),
        });
        finding.note(format!(
            "memory moves in {}s of {} bytes, and this {} uses {} of what it moves",
            words.sector,
            kernel.target.sector_bytes(),
            costly.noun(),
            phrase::percent(mean.ideal / mean.cost),
        ));
        if may_be_contiguous(access) {
            finding.at_most(Severity::Hint);
        }
        finding.notes(kernel.assumptions(&access.assumes)).help(advice(kernel, &costly));
        finding.fixes(swap.clone()).weigh(&gain);
    }
}

fn factor_that_may_be_one(access: &AccessFacts) -> Option<&Name> {
    match &access.stride {
        Some(Stride::Symbolic { may_be_one, .. }) => may_be_one.as_ref(),
        _ => None,
    }
}

/// Whether real arguments may well close the gaps that the stand-ins leave.
fn may_be_contiguous(access: &AccessFacts) -> bool {
    let is_unexplained = access.stride.is_none() && !access.assumes.is_empty();
    is_unexplained || factor_that_may_be_one(access).is_some()
}

fn advice(kernel: &KernelContext<'_>, costly: &Costly<'_>) -> String {
    let (access, words) = (costly.access, kernel.words());
    let [width, height, _] = kernel.launch.block;
    let record = match access.stride {
        Some(Stride::Bytes(bytes)) if !is_contiguous(access) => Some(bytes.unsigned_abs()),
        _ => None,
    };
    let is_field = kernel.code.form(&access.place).is_field_of_element;
    let in_loop = access.requests > 2.0;
    if let Some(factor) = factor_that_may_be_one(access) {
        format!("if callers pass other values for `{factor}`, make the data contiguous first")
    } else if cute::makes(kernel, access) {
        cute::THREAD_LAYOUT.to_owned()
    } else if kernel.is_triton() {
        "let the last axis of the block run along the tensor's contiguous dimension".to_owned()
    } else if let (true, Some(bytes @ (8 | 16))) = (access.neighbours_fill_sectors, record) {
        format!("move all {bytes} bytes at once, with a vector type or a struct aligned to {bytes}")
    } else if is_field && record.is_some_and(|bytes| bytes <= LARGEST_RECORD) {
        "keep each field in an array of its own (a struct of arrays)".to_owned()
    } else if height > 1 && width > 1 && is_contiguous(access) {
        format!("make the {} wider in x, so that a {} covers longer runs", words.block, words.warp)
    } else if height > 1 && kernel.accesses_in(Space::Global).any(is_contiguous) {
        let shared = words.shared_memory;
        format!("stage a tile in {shared}, so that both reads and writes run along `threadIdx.x`")
    } else if height > 1 {
        "swap x and y, so that `threadIdx.x` runs along the contiguous dimension".to_owned()
    } else if in_loop {
        format!(
            "let neighbouring threads take neighbouring elements: a grid-stride loop, or one {} \
             for each row",
            words.warp
        )
    } else {
        "change the index or the layout so that neighbouring threads use neighbouring addresses"
            .to_owned()
    }
}
