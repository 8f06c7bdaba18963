//! Scores `gpulint report` against the counters in `corpus/truth/kernels.jsonl`.
//!
//! `corpus/README.md` defines each figure. A measured launch is paired with a reported kernel by
//! its identity and shape, and a measured line with reported ones by its place, never by the
//! figures themselves.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;

use crate::harness::{Project, repository};

/// A prediction agrees when it is within this factor of what was measured.
const TOLERANCE: f64 = 1.15;
/// Nsight Compute shows no fewer registers, whatever ptxas allocated.
const FEWEST_REGISTERS: u32 = 16;
/// How many lines from its own a compiler may place an access of a multi-line statement.
const NEARBY_LINES: u32 = 3;

#[derive(Deserialize)]
struct MeasuredKernel {
    sources: Vec<String>,
    symbol: String,
    signature: String,
    block: [u32; 3],
    registers: u32,
    warps_per_sm: u32,
    accesses: Vec<Row<MeasuredCost>>,
    branches: Vec<Row<MeasuredBranch>>,
}

#[derive(Default, Deserialize)]
struct ReportedKernel {
    name: String,
    template_arguments: Vec<String>,
    symbol: Option<String>,
    block: [u32; 3],
    registers: Option<u32>,
    warps_per_sm: Option<u32>,
    accesses: Vec<Row<ReportedCost>>,
    branches: Vec<Row<ReportedBranch>>,
}

/// Figures at a place. Branches have neither a space nor an operation.
#[derive(Deserialize)]
struct Row<Figures> {
    file: String,
    line: u32,
    kernel_line: u32,
    #[serde(default)]
    space: String,
    #[serde(default)]
    op: String,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Deserialize)]
struct MeasuredCost {
    cost: f64,
    ideal: f64,
    worst: f64,
}

#[derive(Default, Deserialize)]
struct ReportedCost {
    cost: Option<f64>,
    ideal: Option<f64>,
}

#[derive(Deserialize)]
struct MeasuredBranch {
    executed: f64,
    divergent: f64,
}

#[derive(Default, Deserialize)]
struct ReportedBranch {
    divergent: Option<f64>,
}

#[derive(Clone, Copy, Default)]
pub struct Share {
    part: u32,
    whole: u32,
}

impl Share {
    fn count(&mut self, is_part: bool) {
        self.part += u32::from(is_part);
        self.whole += 1;
    }

    pub fn percent(self) -> f64 {
        100.0 * f64::from(self.part) / f64::from(self.whole.max(1))
    }
}

/// Relative errors.
#[derive(Default)]
pub struct Errors(Vec<f64>);

impl Errors {
    pub fn median_percent(&self) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        match sorted.len() {
            0 => 0.0,
            count => 50.0 * (sorted[(count - 1) / 2] + sorted[count / 2]),
        }
    }
}

/// Displays as every miss, followed by the table of figures.
#[derive(Default)]
pub struct Score {
    pub kernels_found: Share,
    pub block_right: Share,
    pub lines_decided: Share,
    pub agreement: Share,
    pub slow_lines_found: Share,
    pub alarms_true: Share,
    pub branches_decided: Share,
    pub branch_agreement: Share,
    pub splitting_branches_found: Share,
    pub occupancy_right: Share,
    pub registers_right: Share,
    pub register_error_to_32: Errors,
    pub register_error_above_32: Errors,
    pub entries_per_launch: f64,
    misses: Vec<String>,
}

impl Score {
    /// Reports on every measured program, with compiled evidence if `project` has a toolkit.
    pub fn of(project: Project) -> Self {
        Self::against(&project.with_corpus("programs"), "truth", "")
    }

    /// `folder` is that of `kernels.jsonl` in the corpus.
    pub fn against(project: &Project, folder: &str, flags: &str) -> Self {
        let truth =
            std::fs::read_to_string(repository(&format!("corpus/{folder}/kernels.jsonl"))).unwrap();
        let truth: Vec<MeasuredKernel> =
            truth.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let programs: BTreeSet<_> = truth.iter().map(|kernel| &kernel.sources).collect();
        let reports: BTreeMap<_, Vec<ReportedKernel>> = programs
            .into_par_iter()
            .map(|sources| {
                let kernels =
                    project.report(&format!("--arch sm_90 {flags} {}", sources.join(" ")));
                (sources, serde_json::from_value(kernels.into()).unwrap())
            })
            .collect();

        let entries: usize = reports.values().map(Vec::len).sum();
        let entries_per_launch = entries as f64 / truth.len() as f64;
        let mut score = Self { entries_per_launch, ..Self::default() };
        for measured in &truth {
            let reported = counterpart(measured, &reports[&measured.sources]);
            score.kernels_found.count(reported.is_some());
            let missing = ReportedKernel::default();
            score.compare_resources(measured, reported.unwrap_or(&missing));
            score.compare_accesses(measured, reported.unwrap_or(&missing));
            score.compare_branches(measured, reported.unwrap_or(&missing));
        }
        score
    }

    fn compare_resources(&mut self, measured: &MeasuredKernel, reported: &ReportedKernel) {
        self.block_right.count(reported.block == measured.block);
        if reported.block != measured.block {
            self.miss(measured, format!("block {:?}, not {:?}", reported.block, measured.block));
        }
        self.occupancy_right.count(reported.warps_per_sm == Some(measured.warps_per_sm));
        let registers = reported.registers.map_or(0, |count| count.max(FEWEST_REGISTERS));
        self.registers_right.count(registers == measured.registers);
        let errors = match measured.registers {
            ..=32 => &mut self.register_error_to_32,
            _ => &mut self.register_error_above_32,
        };
        let difference = registers.abs_diff(measured.registers);
        errors.0.push(f64::from(difference) / f64::from(measured.registers));
    }

    fn compare_accesses(&mut self, measured: &MeasuredKernel, reported: &ReportedKernel) {
        for access in &measured.accesses {
            let MeasuredCost { cost, ideal, worst } = access.figures;
            let mean = cost / ideal;
            let predicted =
                figures_at(access, &measured.accesses, &reported.accesses, NEARBY_LINES)
                    .filter_map(|row| Some(row.cost? / row.ideal.filter(|&ideal| ideal > 0.0)?))
                    .reduce(f64::max);
            let agrees = predicted
                .is_some_and(|ratio| (mean / TOLERANCE..=worst * TOLERANCE).contains(&ratio));

            self.lines_decided.count(predicted.is_some());
            if predicted.is_some() {
                self.agreement.count(agrees);
            }
            if mean >= 2.0 {
                self.slow_lines_found.count(predicted >= Some(1.5));
            }
            if predicted >= Some(2.0) {
                self.alarms_true.count(worst >= 1.5);
            }
            if !agrees {
                let Row { file, line, space, op, .. } = access;
                let figures = format!("{predicted:.2?}, not {mean:.2} (worst {worst})");
                self.miss(measured, format!("{file}:{line} {space} {op}: {figures}"));
            }
        }
    }

    fn compare_branches(&mut self, measured: &MeasuredKernel, reported: &ReportedKernel) {
        for branch in &measured.branches {
            let share = branch.figures.divergent / branch.figures.executed;
            let splits = share >= 0.25;
            if share > 0.05 && !splits {
                continue;
            }
            let predicted = figures_at(branch, &measured.branches, &reported.branches, 0)
                .filter_map(|row| row.divergent)
                .reduce(f64::max);
            let agrees = predicted.is_some_and(|predicted| (predicted >= 0.125) == splits);

            self.branches_decided.count(predicted.is_some());
            if predicted.is_some() {
                self.branch_agreement.count(agrees);
            }
            if splits {
                self.splitting_branches_found.count(agrees);
            }
            if !agrees && (predicted.is_some() || splits) {
                let Row { file, line, .. } = branch;
                self.miss(
                    measured,
                    format!("{file}:{line} branch: {predicted:.2?}, not {share:.2}"),
                );
            }
        }
    }

    fn miss(&mut self, measured: &MeasuredKernel, what: String) {
        self.misses.push(format!("{}: {what}", name_and_arguments(&measured.signature).0));
    }
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for miss in &self.misses {
            writeln!(out, "{miss}")?;
        }
        for (name, share) in [
            ("kernels found", self.kernels_found),
            ("block right", self.block_right),
            ("lines decided", self.lines_decided),
            ("agreement", self.agreement),
            ("slow lines found", self.slow_lines_found),
            ("alarms true", self.alarms_true),
            ("branches decided", self.branches_decided),
            ("branch agreement", self.branch_agreement),
            ("splitting branches found", self.splitting_branches_found),
            ("occupancy right", self.occupancy_right),
            ("registers right", self.registers_right),
        ] {
            writeln!(out, "{name:26}{:6.1}%  {}/{}", share.percent(), share.part, share.whole)?;
        }
        for (name, errors) in [
            ("register error, to 32", &self.register_error_to_32),
            ("register error, above 32", &self.register_error_above_32),
        ] {
            let median = errors.median_percent();
            writeln!(out, "{name:26}{median:6.1}%  median of {}", errors.0.len())?;
        }
        writeln!(out, "{:26}{:7.2}", "entries per launch", self.entries_per_launch)
    }
}

/// The reported instance that stands for a measured launch; the first, among equals.
fn counterpart<'a>(
    measured: &MeasuredKernel,
    reported: &'a [ReportedKernel],
) -> Option<&'a ReportedKernel> {
    let (name, arguments) = name_and_arguments(&measured.signature);
    reported.iter().rev().filter(|kernel| kernel.name == name).max_by_key(|kernel| {
        let pairs = kernel.template_arguments.iter().zip(&arguments);
        let same_arguments = pairs.filter(|(ours, theirs)| plain(ours) == **theirs).count();
        let same_symbol = kernel.symbol.as_ref() == Some(&measured.symbol);
        // Nested templates are spelled in other ways, and still differ in their numbers.
        let numbers = |text: &str| text.matches(char::is_numeric).collect::<String>();
        let [ours, theirs] =
            [kernel.template_arguments.concat(), arguments.concat()].map(|it| numbers(&it));
        let same_numbers = ours.bytes().zip(theirs.bytes()).filter(|(a, b)| a == b).count();
        (same_symbol, same_arguments, same_numbers, kernel.block == measured.block)
    })
}

/// The reported figures on a measured row's line, or else on the nearest line within `reach` that
/// has no measurement of its own.
fn figures_at<'a, Measured, Reported>(
    place: &Row<Measured>,
    measured: &[Row<Measured>],
    reported: &'a [Row<Reported>],
    reach: u32,
) -> impl Iterator<Item = &'a Reported> {
    let is_taken = |row: &Row<Reported>| {
        measured.iter().any(|other| !std::ptr::eq(other, place) && other.distance(row) == Some(0))
    };
    let free: Vec<_> = reported
        .iter()
        .filter(|row| !is_taken(row))
        .filter_map(|row| Some((place.distance(row).filter(|&lines| lines <= reach)?, row)))
        .collect();
    let nearest = free.iter().map(|&(lines, _)| lines).min();
    free.into_iter().filter(move |&(lines, _)| Some(lines) == nearest).map(|(_, row)| &row.figures)
}

impl<Figures> Row<Figures> {
    /// The lines between two rows, if they are of one file, space and operation.
    fn distance<Other>(&self, other: &Row<Other>) -> Option<u32> {
        let is_alike = Path::new(&self.file).file_name() == Path::new(&other.file).file_name()
            && (&self.space, &self.op) == (&other.space, &other.op);
        let lines = self.line.abs_diff(other.line);
        is_alike.then_some(lines.max(self.kernel_line.abs_diff(other.kernel_line)))
    }
}

/// Splits `void ns::k<float, (int)32>(float *)` into `k` and `["float", "32"]`.
fn name_and_arguments(signature: &str) -> (String, Vec<String>) {
    let mut text = signature.replace("<unnamed>", "").replace("(anonymous namespace)", "");
    for integer in ["int", "long", "bool", "char", "short"] {
        text = text.replace(&format!("({integer})"), "");
        text = text.replace(&format!("(unsigned {integer})"), "");
    }
    let head = text.split('(').next().unwrap();
    let (path, arguments) = match head.split_once('<') {
        Some((path, list)) => (path, list.strip_suffix('>').unwrap().split(',').collect()),
        None => (head, Vec::new()),
    };
    let name = path.rsplit([' ', ':']).next().unwrap();
    (name.to_owned(), arguments.into_iter().map(plain).collect())
}

/// One spelling for a template argument, whether the source or the demangler wrote it.
fn plain(argument: &str) -> String {
    let argument = argument.trim();
    let unsuffixed = argument.trim_end_matches(['u', 'U', 'l', 'L']);
    match argument {
        "true" => "1".to_owned(),
        "false" => "0".to_owned(),
        _ if unsuffixed.ends_with(|last: char| last.is_ascii_digit()) => unsuffixed.to_owned(),
        _ => argument.replace(' ', "").trim_start_matches('_').to_owned(),
    }
}

#[test]
fn signatures_are_split_into_a_name_and_plain_arguments() {
    let (name, arguments) =
        name_and_arguments("void <unnamed>::k<__half, (unsigned int)32u, (bool)1>(float *)");
    assert_eq!(name, "k");
    assert_eq!(arguments, ["half", "32", "1"]);
    assert_eq!(name_and_arguments("scale(float *, int)"), ("scale".to_owned(), Vec::new()));
}
