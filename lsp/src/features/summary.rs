//! The words on a kernel's time that the lens, the hover and the panel share.

use gpulint_engine::KernelReport;
use gpulint_present::{distinct, time};

use crate::view::View;

/// `~180 µs`, `2.4x faster than saved`, `bound by shared memory`, as far as each is known.
pub(super) fn lead(view: &View, kernels: &[&KernelReport]) -> Vec<String> {
    [time::range(kernels), change(view, kernels), time::bounds(kernels)]
        .into_iter()
        .flatten()
        .collect()
}

/// How the time has moved since the file was saved. Of several kernels, the furthest each way.
pub(super) fn change(view: &View, kernels: &[&KernelReport]) -> Option<String> {
    let speedups: Vec<_> = kernels.iter().map(|kernel| view.saved_times.speedup(kernel)).collect();
    let moved = || speedups.iter().flatten().copied();
    let fastest = moved().filter(|&speedup| speedup > 1.0).reduce(f64::max);
    let slowest = moved().filter(|&speedup| speedup < 1.0).reduce(f64::min);
    let changes: Vec<_> = fastest.into_iter().chain(slowest).map(time::change).collect();
    let differ = distinct(speedups.iter().map(|speedup| speedup.map(time::change))).len() > 1;
    let hedge = if differ { "up to " } else { "" };
    (!changes.is_empty()).then(|| format!("{hedge}{} than saved", changes.join(" or ")))
}

/// What the time rests on.
pub(super) fn basis(kernel: &KernelReport) -> Option<String> {
    time::basis(kernel, "`// gpulint: grid=… args=…` above the kernel gives a time")
}
