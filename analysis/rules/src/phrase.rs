//! Numbers, shapes, lists and the few clauses that findings share with reports.

use std::fmt::Display;

use gpulint_hardware::{Demand, NextStep, Target};
use gpulint_ir::{Name, ObjectId, Program, Span};
use gpulint_timing::{Bound, Estimate, HardwareUnit};

use crate::{BlockSource, KernelLanguage};

/// `4`, or `4.5` for a mean that is no whole number.
pub fn figure(value: f64) -> String {
    let rounded = (value * 10.0).round() / 10.0;
    if rounded.fract() == 0.0 { format!("{rounded:.0}") } else { format!("{rounded:.1}") }
}

/// `1 sector`, `32 sectors`, `2 passes`.
pub fn count(amount: impl Display, noun: &str) -> String {
    match amount.to_string() {
        one if one == "1" => format!("1 {noun}"),
        many if noun.ends_with('s') => format!("{many} {noun}es"),
        many => format!("{many} {noun}s"),
    }
}

/// `128 bytes`, `40 KB` or `4224 bytes`: always exact.
pub fn bytes(amount: u64) -> String {
    if amount >= 1024 && amount.is_multiple_of(1024) {
        format!("{} KB", amount / 1024)
    } else {
        count(amount, "byte")
    }
}

/// A half rounds up, as it does in the editor's charts: 12.5% is `13%`.
pub fn percent(fraction: f64) -> String {
    format!("{}%", (fraction * 100.0).round())
}

/// `256` or `32 x 8`.
pub fn shape(sizes: [u32; 3]) -> String {
    let used = sizes.iter().rposition(|&size| size != 1).unwrap_or(0);
    sizes[..=used].iter().map(u32::to_string).collect::<Vec<_>>().join(" x ")
}

/// `a`, `a and b`, `a, b and c`.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// A [`list`] of identifiers, each in backquotes.
pub fn names(names: impl IntoIterator<Item = impl Display>) -> String {
    list(names.into_iter().map(|name| format!("`{name}`")))
}

/// `lane 3`, `lanes 0-15` or `lanes 0, 2, 4, ...`.
pub fn lanes(mask: u64) -> String {
    const SHOWN_RUNS: usize = 3;
    let mut runs = Vec::new();
    let mut rest = mask;
    while rest != 0 && runs.len() < SHOWN_RUNS {
        let first = rest.trailing_zeros();
        let last = first + (rest >> first).trailing_ones() - 1;
        runs.push(if first == last { first.to_string() } else { format!("{first}-{last}") });
        rest &= !(u64::MAX >> (63 - last));
    }
    let noun = if mask.count_ones() == 1 { "lane" } else { "lanes" };
    format!("{noun} {}{}", runs.join(", "), if rest == 0 { "" } else { ", ..." })
}

/// All `extern __shared__` arrays are one, so several of them get no name.
pub(crate) fn variable_name(program: &Program, id: ObjectId) -> Option<&str> {
    let object = program.object(id);
    let has_alias = object.is_dynamic
        && program.objects.iter().any(|other| other.is_dynamic && other.name != object.name);
    (!has_alias && !object.name.is_empty()).then_some(&object.name)
}

/// `` `tile[3][4]` `` where the declaration tells the element, else ``byte 400 of `tile` ``.
pub fn element(program: &Program, id: ObjectId, offset: i64) -> String {
    let object = program.object(id);
    let size = i64::try_from(object.element_size).unwrap_or(0).max(1);
    let member = object.members.iter().find(|member| member.bytes.contains(&(offset as u64)));
    match (variable_name(program, id), object.dimensions.as_slice()) {
        (Some(name), _) if let Some(member) = member => {
            match (member.element_size, offset as u64 - member.bytes.start) {
                (Some(size), within) => format!("`{name}.{}[{}]`", member.name, within / size),
                (None, 0) => format!("`{name}.{}`", member.name),
                (None, within) => format!("byte {within} of `{name}.{}`", member.name),
            }
        }
        (Some(name), []) if object.size == Some(object.element_size) && offset == 0 => {
            format!("`{name}`")
        }
        (Some(name), [_, inner @ ..]) => {
            let (mut index, mut subscripts) = (offset.div_euclid(size), String::new());
            for dimension in inner.iter().rev() {
                let length = i64::try_from(dimension.length).unwrap_or(0).max(1);
                subscripts.insert_str(0, &format!("[{}]", index % length));
                index /= length;
            }
            format!("`{name}[{index}]{subscripts}`")
        }
        (Some(name), _) => format!("byte {offset} of `{name}`"),
        (None, _) if object.is_dynamic => format!("byte {offset} of dynamic shared memory"),
        (None, _) => format!("byte {offset} of an array"),
    }
}

/// `thread 0`, or `threads 32-159`.
pub fn threads(threads: &std::ops::Range<u32>) -> String {
    match threads.len() {
        1 => format!("thread {}", threads.start),
        _ => format!("threads {}-{}", threads.start, threads.end.saturating_sub(1)),
    }
}

/// `transpose.cu:41`.
pub fn place(span: &Span) -> String {
    let name = span.file.file_name().unwrap_or(span.file.as_os_str());
    format!("{}:{}", name.display(), span.start.line)
}

/// `transpose<float, 32>`, with all its arguments.
pub fn instance_name(name: &str, template_arguments: &[Name]) -> String {
    match template_arguments {
        [] => name.to_owned(),
        arguments => format!("{name}<{}>", arguments.join(", ")),
    }
}

/// The same for people to read. Long arguments lose their namespaces, then their own arguments, and last all but
/// the first few go.
pub fn instance_label(name: &str, template_arguments: &[Name]) -> String {
    const LONGEST: usize = 64;
    let bare = |argument: &str| {
        let (head, rest) = argument.split_at(argument.find('<').unwrap_or(argument.len()));
        let head = head.rsplit("::").next().unwrap_or(head);
        if rest.len() <= 12 { format!("{head}{rest}") } else { format!("{head}<…>") }
    };
    let mut arguments: Vec<String> = template_arguments.iter().map(|it| it.to_string()).collect();
    if arguments.join(", ").len() > LONGEST {
        arguments = arguments.iter().map(|it| bare(it)).collect();
    }
    let mut length = 0;
    let fitting = arguments
        .iter()
        .take_while(|it| {
            length += it.len() + 2;
            length <= LONGEST + 2
        })
        .count();
    if fitting < arguments.len() {
        arguments.splice(fitting.., ["…".to_owned()]);
    }
    if arguments.is_empty() { name.to_owned() } else { format!("{name}<{}>", arguments.join(", ")) }
}

/// Where a block's shape comes from. `launch` is the place of the first launch.
pub fn block_origin(
    source: BlockSource,
    launch: Option<String>,
    language: KernelLanguage,
) -> String {
    match (source, launch) {
        (BlockSource::Launch, Some(launch)) => format!("from the launch at {launch}"),
        _ if language == KernelLanguage::Triton => "from `num_warps`".to_owned(),
        (BlockSource::Launch | BlockSource::Annotation, _) => "as configured".to_owned(),
        (BlockSource::LaunchBounds, _) => "from `__launch_bounds__`".to_owned(),
        (BlockSource::Assumed, Some(launch)) => {
            format!("a guess: the launch at {launch} decides it at run time")
        }
        (BlockSource::Assumed, None) => {
            "a guess: no launch was found (`// gpulint: block=X,Y` sets it)".to_owned()
        }
    }
}

/// ``assumes typical values for `n` ``.
pub fn assumptions(unknowns: &[Name]) -> Option<String> {
    (!unknowns.is_empty()).then(|| format!("assumes typical values for {}", names(unknowns)))
}

/// `saving 8 registers gives 50%`.
pub fn saving(target: Target, demand: &Demand, step: &NextStep) -> String {
    let saved = resources(
        target,
        step.registers.map(|most| demand.registers - most),
        step.scalar_registers.map(|most| demand.scalar_registers - most),
        step.shared_bytes.map(|most| demand.shared_bytes - most),
    );
    format!("saving {saved} gives {}", percent(step.occupancy.fraction()))
}

/// `64 registers and 8 KB of shared memory`.
pub fn resources(
    target: Target,
    registers: Option<u32>,
    scalar_registers: Option<u32>,
    shared_bytes: Option<u64>,
) -> String {
    let words = target.words();
    let parts = [
        registers.map(|amount| count(amount, words.register)),
        scalar_registers.map(|amount| count(amount, "SGPR")),
        shared_bytes.map(|amount| format!("{} of {}", bytes(amount), words.shared_memory)),
    ];
    list(parts.into_iter().flatten())
}

/// Two significant digits, which is all that an estimate deserves.
pub fn rounded(value: f64) -> String {
    let digits = 1 - value.abs().max(0.1).log10().floor() as i32;
    let value = (value * 10f64.powi(digits)).round() / 10f64.powi(digits);
    format!("{value:.0$}", if value < 10.0 { digits.max(0) as usize } else { 0 })
}

/// `3.7x`, and `1.12x` near the threshold.
pub fn ratio(ratio: f64) -> String {
    if ratio < 1.5 { format!("{ratio:.2}x") } else { rounded(ratio) + "x" }
}

/// `430 µs`, `1.2 ms`.
pub fn duration(microseconds: f64) -> String {
    match microseconds {
        ..995.0 => rounded(microseconds) + " µs",
        ..995e3 => rounded(microseconds / 1e3) + " ms",
        _ => rounded(microseconds / 1e6) + " s",
    }
}

/// Follows "bound by".
pub fn bound(estimate: &Estimate, target: Target) -> &'static str {
    match estimate.bound {
        Bound::Unit(HardwareUnit::Dram) => "memory bandwidth",
        Bound::Unit(HardwareUnit::L2) => "the L2 cache",
        Bound::Unit(HardwareUnit::L1) if estimate.is_mostly_shared => target.words().shared_memory,
        Bound::Unit(HardwareUnit::L1) => "the L1 cache",
        Bound::Unit(HardwareUnit::Issue) => "instruction issue",
        Bound::Unit(HardwareUnit::Sfu) => "special functions and conversions",
        Bound::Unit(HardwareUnit::Fp64) => "double precision",
        Bound::Unit(HardwareUnit::Tensor) => "the tensor cores",
        Bound::Latency => "latency",
        Bound::Atomics => "atomics",
    }
}

/// What mending a finding would do to a kernel's time.
pub(crate) fn gain(gain: f64, now: &Estimate, target: Target) -> String {
    let (card, bound) = (now.card.title, bound(now, target));
    match (gain < 1.02, now.is_sized) {
        (true, _) => {
            format!("mending it would gain nothing on the {card}: the kernel is bound by {bound}")
        }
        (_, true) => format!(
            "mending it would gain about {} on the {card}: ~{} → ~{}",
            ratio(gain),
            duration(now.microseconds),
            duration(now.microseconds / gain)
        ),
        (_, false) => format!(
            "mending it would gain about {} on the {card}, for a large problem",
            ratio(gain)
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_naturally() {
        assert_eq!(count(figure(1.02), "pass"), "1 pass");
        assert_eq!(count(figure(4.46), "pass"), "4.5 passes");
        assert_eq!([bytes(40960), bytes(4224)], ["40 KB", "4224 bytes"]);
        assert_eq!([shape([1, 1, 1]), shape([1, 8, 1])], ["1", "1 x 8"]);
        assert_eq!([0.125, 0.375, 0.625].map(percent), ["13%", "38%", "63%"]);
        assert_eq!(names(["a", "b", "c"]), "`a`, `b` and `c`");
    }

    #[test]
    fn lanes_are_written_as_runs() {
        assert_eq!(lanes(1 << 63), "lane 63");
        assert_eq!(lanes(u64::MAX), "lanes 0-63");
        assert_eq!(lanes(0x5555), "lanes 0, 2, 4, ...");
    }
}
