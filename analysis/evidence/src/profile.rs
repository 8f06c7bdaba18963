//! Sets what Nsight Compute measured beside the predictions.
//!
//! A profile comes from another build, often on another machine, so it is joined by kernel name and
//! by lines, and files are compared by name.

use gpulint_hardware::Vendor;
use gpulint_ir::{Identity, Space, Span};
use gpulint_ptx::Demangled;
use gpulint_rules::{Finding, phrase};
use gpulint_toolchain::{Measured, Measurement, Profile, SourceLine};
use gpulint_warp::MeanCost;

use crate::accesses::operation;
use crate::chain::{NEARBY, pair_up};
use crate::report::KernelReport;
use crate::spelling::Spelling;

/// The rules whose findings a profile can weigh.
const RULES: [(&str, Measures); 4] = [
    ("uncoalesced-access", Some(Space::Global)),
    ("misaligned-access", Some(Space::Global)),
    ("bank-conflict", Some(Space::Shared)),
    ("divergent-branch", None),
];

/// The accesses of a space, or branches.
type Measures = Option<Space>;

/// The sums over the instructions of one access or branch.
#[derive(Clone, Copy, Default)]
struct Totals {
    executed: f64,
    cost: f64,
    ideal: f64,
}

struct Weighed {
    span: Span,
    kernel: gpulint_ir::Name,
    measures: Measures,
    totals: Totals,
}

/// Sets the measurements in the reports, and ranks the findings by them. Returns false if the profile
/// measures no line of these kernels.
pub fn apply_profile(
    profile: &Profile,
    kernels: &mut [KernelReport],
    findings: &mut [Finding],
) -> bool {
    let mut weighed = Vec::new();
    let names: Vec<_> = profile.kernels.keys().map(|it| gpulint_ptx::split_signature(it)).collect();
    let measurements: Vec<_> = profile.kernels.values().collect();
    for (report, index) in pair(kernels, &names) {
        weighed.extend(measure(&mut kernels[report], measurements[index]));
    }
    let names: Vec<_> =
        profile.durations.keys().map(|it| gpulint_ptx::split_signature(it)).collect();
    let (timed, durations) =
        (pair(kernels, &names), profile.durations.values().collect::<Vec<_>>());
    for &(report, index) in &timed {
        kernels[report].time.iter_mut().for_each(|time| time.measured = Some(*durations[index]));
    }
    if !weighed.is_empty() {
        findings.iter_mut().for_each(|finding| weigh(finding, &weighed));
    }
    !weighed.is_empty() || !timed.is_empty()
}

/// The pairs of a report and the profiled kernel that is the same instance. Nsight Compute may leave
/// out namespaces, so a name that fits no report in full is compared without them.
fn pair(reports: &[KernelReport], names: &[Demangled]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let namesakes = reports.iter().enumerate().filter(|(_, report)| {
            report.name == name.name && report.target.vendor() == Vendor::Nvidia
        });
        let (mut exact, mut loose) = (Vec::new(), Vec::new());
        for (position, report) in namesakes {
            match spellings(report, name) {
                Some([ours, theirs]) if ours == theirs => exact.push(position),
                Some([ours, theirs])
                    if ours.without_namespaces() == theirs.without_namespaces() =>
                {
                    loose.push(position)
                }
                _ => {}
            }
        }
        let fitting = if exact.is_empty() { loose } else { exact };
        let instance = |&it: &usize| (&reports[it].qualified_name, &reports[it].template_arguments);
        if fitting.iter().all(|other| instance(other) == instance(&fitting[0])) {
            pairs.extend(fitting.into_iter().map(|report| (report, index)));
        }
    }
    // Lambdas of one function are spelled alike. Overloads are too, but their lines tell them apart.
    let has_rival = |&(report, index): &(usize, usize)| {
        pairs.iter().any(|&(same, other)| {
            same == report && names[other].template_arguments != names[index].template_arguments
        })
    };
    pairs.iter().copied().filter(|pair| !has_rival(pair)).collect()
}

fn spellings(report: &KernelReport, name: &Demangled) -> Option<[Spelling; 2]> {
    let Identity { arguments, inline_namespaces } = &*report.identity;
    // A kernel that is known from compiled code alone has a demangler's arguments already.
    let arguments = if arguments.is_empty() { &report.template_arguments } else { arguments };
    Some([
        Spelling::of(&report.qualified_name, arguments, inline_namespaces)?,
        Spelling::of(&name.qualified_name, &name.template_arguments, inline_namespaces)?,
    ])
}

/// How far an instruction is from a place: by its own line first, then by the calls that are missing.
fn distance(span: &Span, callers: &[Span], lines: &[SourceLine]) -> Option<u32> {
    let apart = |span: &Span| {
        let same_file = lines.iter().filter(|at| at.file.file_name() == span.file.file_name());
        same_file.map(|at| at.line.abs_diff(span.start.line)).min().filter(|&lines| lines <= NEARBY)
    };
    let missing =
        callers.iter().filter(|caller| lines.len() > 1 && apart(caller) != Some(0)).count();
    Some(apart(span)? + missing as u32 * (NEARBY + 1))
}

fn measure(kernel: &mut KernelReport, measurements: &[Measurement]) -> Vec<Weighed> {
    let totals_of = |own: Vec<usize>| {
        own.iter().map(|&index| &measurements[index]).fold(Totals::default(), |sum, each| Totals {
            executed: sum.executed + each.executed,
            cost: sum.cost + each.cost,
            ideal: sum.ideal + each.ideal,
        })
    };
    let of_accesses = pair_up(kernel.accesses.len(), measurements.len(), |one, other| {
        let (access, Measured::Access(space, direction)) =
            (&kernel.accesses[one], measurements[other].subject)
        else {
            return None;
        };
        let is_alike = (access.space, access.operation) == (space, operation(direction));
        is_alike.then(|| distance(&access.span, &access.callers, &measurements[other].lines))?
    });
    let of_branches = pair_up(kernel.branches.len(), measurements.len(), |one, other| {
        let (branch, measurement) = (&kernel.branches[one], &measurements[other]);
        distance(&branch.span, &branch.callers, &measurement.lines)
            .filter(|&lines| lines == 0 && measurement.subject == Measured::Branch)
    });

    let mut weighed = Vec::new();
    let mut add = |span: &Span, measures, totals| {
        weighed.push(Weighed { span: span.clone(), kernel: kernel.name.clone(), measures, totals })
    };
    for (access, totals) in kernel.accesses.iter_mut().zip(of_accesses.into_iter().map(totals_of)) {
        if totals.executed > 0.0 {
            access.measured = Some(MeanCost {
                cost: totals.cost / totals.executed,
                ideal: totals.ideal / totals.executed,
            });
            add(&access.span, Some(access.space), totals);
        }
    }
    for (branch, totals) in kernel.branches.iter_mut().zip(of_branches.into_iter().map(totals_of)) {
        if totals.executed > 0.0 {
            branch.measured = Some(totals.cost / totals.executed);
            add(&branch.span, None, totals);
        }
    }
    weighed
}

/// Ranks a finding by its measured excess. One that was not measured comes after those.
fn weigh(finding: &mut Finding, weighed: &[Weighed]) {
    let measures =
        RULES.iter().find(|(rule, _)| *rule == finding.rule).map(|&(_, measures)| measures);
    let is_its = |each: &&Weighed| {
        Some(each.measures) == measures
            && each.span == finding.span
            && finding.kernel.as_ref() == Some(&each.kernel)
    };
    let excess = |totals: &Totals| totals.cost - totals.ideal;
    let worst = weighed
        .iter()
        .filter(is_its)
        .map(|each| each.totals)
        .max_by(|a, b| excess(a).total_cmp(&excess(b)));
    let Some(totals) = worst else {
        // Below any measured excess, which is a whole number, and still in the predicted order.
        finding.cost /= finding.cost + 1.0;
        return;
    };
    finding.cost = excess(&totals);
    finding.notes.insert(0, describe(totals, measures.flatten()));
}

fn describe(Totals { executed, cost, ideal }: Totals, measures: Measures) -> String {
    let unit = match measures {
        Some(Space::Shared) => "pass",
        Some(_) => "sector",
        None => return format!("measured: {cost} of {executed} executions split"),
    };
    let mean = phrase::count(phrase::figure(cost / executed), unit);
    let (least, excess) = (phrase::figure(ideal / executed), cost - ideal);
    format!("measured on this line: {mean} instead of {least}, an excess of {excess} in all")
}
