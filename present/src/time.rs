//! A kernel's estimated time, what bounds it, and what to try next.

use gpulint_engine::phrase::{self, duration, ratio, rounded};
use gpulint_engine::{Bound, Estimate, Gain, HardwareUnit, Improvement, KernelReport};

use crate::{distinct, list, percent};

/// A unit that is less busy is not listed.
const LEAST_LOAD: f64 = 0.05;

/// `~430 µs`; `None` where the size of the problem is not known.
pub fn microseconds(kernel: &KernelReport) -> Option<String> {
    let estimate =
        kernel.time.as_ref().map(|time| &time.estimate).filter(|estimate| estimate.is_sized)?;
    Some(format!("~{}", duration(estimate.microseconds)))
}

/// `shared memory`.
pub fn bound(kernel: &KernelReport) -> Option<&'static str> {
    Some(phrase::bound(&kernel.time.as_ref()?.estimate, kernel.target))
}

/// `~430 µs on the H100 SXM, bound by shared memory`.
pub fn headline(kernel: &KernelReport) -> Option<String> {
    let (time, bound) = (kernel.time.as_ref()?, bound(kernel)?);
    let card = time.estimate.card.title;
    let measured =
        time.measured.map(|measured| format!("; measured {measured:.1} µs")).unwrap_or_default();
    Some(match microseconds(kernel) {
        Some(microseconds) => format!("{microseconds} on the {card}, bound by {bound}{measured}"),
        None => format!("bound by {bound} on the {card}, for a large problem{measured}"),
    })
}

/// `~12 µs–40 µs`, or one figure where the kernels agree. `None` unless each has a time.
pub fn range(kernels: &[&KernelReport]) -> Option<String> {
    let times = kernels.iter().map(|kernel| {
        let estimate = &kernel.time.as_ref()?.estimate;
        estimate.is_sized.then_some(estimate.microseconds)
    });
    let mut times: Vec<f64> = times.collect::<Option<_>>()?;
    times.sort_by(f64::total_cmp);
    Some(format!("~{}", distinct([*times.first()?, *times.last()?].map(duration)).join("–")))
}

/// `bound by latency or the L2 cache`. `None` where the kernels have more bounds than two.
pub fn bounds(kernels: &[&KernelReport]) -> Option<String> {
    let bounds = distinct(kernels.iter().filter_map(|kernel| bound(kernel)));
    matches!(bounds.len(), 1 | 2).then(|| format!("bound by {}", bounds.join(" or ")))
}

/// `2.4x faster`, from the time before over the time now.
pub fn change(speedup: f64) -> String {
    match speedup {
        1.0.. => format!("{} faster", ratio(speedup)),
        _ => format!("{} slower", ratio(speedup.recip())),
    }
}

/// `2.4x`, or `at most 2.4x` where only a part of the kernel was analysed.
pub fn gain(gain: Gain) -> Option<String> {
    match gain {
        Gain::About(gain) => Some(ratio(gain)),
        Gain::AtMost(gain) => Some(format!("at most {}", ratio(gain))),
        Gain::None | Gain::Unknown => None,
    }
}

pub fn unit_name(unit: HardwareUnit) -> &'static str {
    match unit {
        HardwareUnit::Dram => "DRAM",
        HardwareUnit::L2 => "L2",
        HardwareUnit::L1 => "L1 and shared",
        HardwareUnit::Issue => "issue",
        HardwareUnit::Sfu => "SFU",
        HardwareUnit::Fp64 => "FP64",
        HardwareUnit::Tensor => "tensor",
    }
}

/// Each unit's share of its peak, the busiest first.
pub fn ranked_loads(estimate: &Estimate) -> Vec<(HardwareUnit, f64)> {
    let mut loads: Vec<_> = HardwareUnit::ALL.into_iter().zip(estimate.loads).collect();
    loads.sort_by(|a, b| b.1.total_cmp(&a.1));
    loads
}

/// `L1 and shared 94%, issue 31%`.
pub fn loads(estimate: &Estimate) -> String {
    let loads = ranked_loads(estimate);
    let shown =
        loads.iter().enumerate().take_while(|(rank, (_, load))| *rank == 0 || *load >= LEAST_LOAD);
    shown
        .map(|(_, &(unit, load))| format!("{} {}", unit_name(unit), percent(load)))
        .collect::<Vec<_>>()
        .join(", ")
}

fn size(bytes: f64) -> String {
    let (unit, name) = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")]
        .into_iter()
        .find(|&(unit, _)| bytes >= 0.995 * unit)
        .unwrap_or((1.0, "B"));
    if bytes == 0.0 { "nothing".to_owned() } else { format!("~{} {name}", rounded(bytes / unit)) }
}

/// The bytes that are moved, against those that are needed.
pub fn traffic(estimate: &Estimate) -> Option<String> {
    let Estimate { dram_bytes, l2_bytes, needed_bytes, .. } = *estimate;
    (needed_bytes > 0.0).then(|| match estimate.is_sized {
        true => format!(
            "needs {}; L2 moves {} and DRAM {}",
            size(needed_bytes),
            size(l2_bytes),
            size(dram_bytes)
        ),
        false => format!(
            "L2 moves ~{}x the bytes needed, and DRAM ~{}x",
            rounded(l2_bytes / needed_bytes),
            rounded(dram_bytes / needed_bytes)
        ),
    })
}

/// The change that would gain most, or else what is left to do at the kernel's bound.
pub fn next_step(kernel: &KernelReport) -> Option<String> {
    let (time, words) = (kernel.time.as_ref()?, kernel.target.words());
    let Some((change, gain)) = time.next_step else {
        return Some(at_the_bound(&time.estimate).to_owned());
    };
    let (warp, block) = (words.warp, words.block);
    let advice = match change {
        Improvement::Coalesce => "let neighbouring threads use neighbouring addresses".to_owned(),
        Improvement::RemoveBankConflicts => "remove the bank conflicts".to_owned(),
        Improvement::KeepInRegisters => {
            format!("keep per-thread values out of {}", words.local_memory)
        }
        Improvement::CombineAtomics => format!("reduce in each {warp} before the atomic"),
        Improvement::Reconverge => format!("let the threads of a {warp} take the same path"),
        Improvement::CompleteWarps => format!("make the {block} a whole number of {warp}s"),
        Improvement::SinglePrecision => {
            "compute in single precision, if that is exact enough".to_owned()
        }
        Improvement::FillCard => format!("share each thread's loop among more {block}s"),
        Improvement::RaiseOccupancy => "raise the occupancy".to_owned(),
        Improvement::MoreInFlight => {
            "let each thread load several elements before it uses any".to_owned()
        }
        Improvement::KeepData => {
            format!("keep what a {block} reads again in registers or {}", words.shared_memory)
        }
        Improvement::ReuseInRegisters => {
            "let each thread compute several results from each value that it loads".to_owned()
        }
    };
    Some(format!("{advice} (~{})", ratio(gain)))
}

fn at_the_bound(estimate: &Estimate) -> &'static str {
    match estimate.bound {
        Bound::Unit(HardwareUnit::Dram) => {
            "move fewer bytes: use a narrower type, or fuse it with the next kernel"
        }
        Bound::Unit(HardwareUnit::L2) => "use larger tiles, so that fewer blocks read each value",
        Bound::Unit(HardwareUnit::L1) => "make fewer or wider requests",
        Bound::Unit(HardwareUnit::Issue) => "run fewer instructions for each element",
        Bound::Unit(HardwareUnit::Sfu) => "call fewer special functions, and convert less",
        Bound::Unit(HardwareUnit::Fp64 | HardwareUnit::Tensor) => {
            "only less arithmetic, or a narrower type, would help"
        }
        Bound::Latency => "give the launch more independent work, or fuse it with the next",
        Bound::Atomics => "spread the updates over more addresses, or make one for each block",
    }
}

/// What the figures rest on. `remedy` tells how to give the sizes that a time needs.
pub fn basis(kernel: &KernelReport, remedy: &str) -> Option<String> {
    let time = kernel.time.as_ref()?;
    let mut unknown: Vec<String> =
        time.estimate.assumes.iter().map(|name| format!("`{name}`")).collect();
    unknown.extend(time.grid.contains(&None).then(|| "the grid".to_owned()));
    unknown.extend(
        (!kernel.block_from.is_stated()).then(|| format!("the {}", kernel.target.words().block)),
    );
    let flags = if time.estimate.is_sized { String::new() } else { format!(" ({remedy})") };
    let clauses = crate::clauses([
        (!unknown.is_empty()).then(|| format!("typical values for {}{flags}", list(unknown))),
        (!kernel.target.is_measured())
            .then(|| "the maker's figures, with Hopper's measured rates".to_owned()),
    ]);
    (!clauses.is_empty()).then_some(clauses)
}

/// Labelled figures, in the order in which a report gives them. One that does not apply is empty.
pub fn rows(kernel: &KernelReport) -> [(&'static str, String); 6] {
    let time = kernel.time.as_ref();
    let estimate = time.map(|time| &time.estimate);
    [
        ("time", headline(kernel)),
        ("load", estimate.map(loads)),
        ("traffic", estimate.and_then(traffic)),
        ("active lanes", estimate.map(|estimate| percent(estimate.active_lanes))),
        ("next step", next_step(kernel)),
        ("rests on", basis(kernel, "--arg and --grid give a time")),
    ]
    .map(|(label, text)| (label, text.unwrap_or_default()))
}
