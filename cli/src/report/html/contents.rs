//! What the page holds, in which order, and under which anchors.

use std::cmp::Ordering;

use gpulint_engine::{Finding, Gain, KernelReport, Occurrence, Severity};
use gpulint_present as present;

use super::attribution::{self, Subject};

pub struct Contents<'a> {
    /// What to fix first comes first.
    pub entries: Vec<Entry<'a>>,
    /// In the order of the source.
    pub definitions: Vec<Definition<'a>>,
}

/// A finding, and where it stands on the page.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub finding: &'a Finding,
    /// Its place in the order of what to fix, from 1.
    pub rank: usize,
    /// `None` in host code.
    pub home: Option<FindingHome<'a>>,
}

/// The instance whose figures a finding gives.
#[derive(Clone, Copy)]
pub struct FindingHome<'a> {
    index: usize,
    pub report: &'a KernelReport,
    pub line: Option<u32>,
    pub subject: Option<Subject>,
}

/// One kernel as it is written.
pub struct Definition<'a> {
    pub reports: &'a [KernelReport],
    /// One for each report, the worst first.
    pub instances: Vec<ListedInstance<'a>>,
}

/// One instance with one block, on one target.
pub struct ListedInstance<'a> {
    index: usize,
    pub report: &'a KernelReport,
    /// As short as still tells it from the kernel's other instances, with backticks around code.
    pub name: String,
    pub findings: Vec<Entry<'a>>,
    /// Those that stand at a worse instance, each as it arises here.
    pub shared_findings: Vec<(Entry<'a>, &'a Occurrence)>,
}

impl<'a> Contents<'a> {
    pub fn new(kernels: &'a [KernelReport], findings: &'a [Finding]) -> Self {
        let mut ranked: Vec<&Finding> = findings.iter().collect();
        ranked.sort_by(|a, b| b.rank().partial_cmp(&a.rank()).unwrap_or(Ordering::Equal));
        let entries: Vec<_> = (ranked.into_iter().zip(1..))
            .map(|(finding, rank)| Entry { finding, rank, home: FindingHome::of(finding, kernels) })
            .collect();
        let mut first = 0;
        let definitions = kernels.chunk_by(is_same_kernel).map(|reports| {
            let names = present::instances::names(&Vec::from_iter(reports));
            let mut instances: Vec<_> = (reports.iter().zip(names).zip(first..))
                .map(|((report, name), index)| ListedInstance::new(index, report, name, &entries))
                .collect();
            instances.sort_by(ListedInstance::worst_first);
            first += reports.len();
            Definition { reports, instances }
        });
        Self { definitions: definitions.collect(), entries }
    }

    pub fn instance(&self, home: FindingHome) -> Option<&ListedInstance<'a>> {
        let mut instances = self.definitions.iter().flat_map(|definition| &definition.instances);
        instances.find(|instance| instance.index == home.index)
    }

    pub fn outside_kernels(&self) -> impl Iterator<Item = &Entry<'a>> {
        self.entries.iter().filter(|entry| entry.home.is_none())
    }
}

fn is_same_kernel(a: &KernelReport, b: &KernelReport) -> bool {
    a.span == b.span && a.name == b.name
}

impl Entry<'_> {
    pub fn anchor(&self) -> String {
        format!("finding-{}", self.rank)
    }

    pub fn line_anchor(&self) -> Option<String> {
        self.home.and_then(|home| Some(line_anchor(home.index, home.line?)))
    }

    pub fn map_anchor(&self) -> Option<String> {
        self.home.and_then(|home| Some(map_anchor(home.index, home.subject?)))
    }
}

impl<'a> FindingHome<'a> {
    fn of(finding: &Finding, kernels: &'a [KernelReport]) -> Option<Self> {
        let index = attribution::instance(finding, kernels)?;
        let report = &kernels[index];
        let line = attribution::line(finding, report);
        Some(Self { index, report, line, subject: attribution::subject(finding, report) })
    }
}

impl Definition<'_> {
    pub fn anchor(&self) -> String {
        match self.instances.as_slice() {
            [only] => only.anchor(),
            several => format!("{}-all", several[0].anchor()),
        }
    }
}

impl<'a> ListedInstance<'a> {
    fn new(index: usize, report: &'a KernelReport, name: String, entries: &[Entry<'a>]) -> Self {
        // An occurrence has only a name, which a kernel of another unit may have too.
        let is_near = |other: &KernelReport| {
            is_same_kernel(other, report)
                || (other.name != report.name && other.unit == report.unit)
        };
        let (mut findings, mut shared_findings) = (Vec::new(), Vec::new());
        for &entry in entries {
            match entry.home {
                Some(home) if home.index == index => findings.push(entry),
                Some(home) if is_near(home.report) => {
                    let here = attribution::occurrence(entry.finding, report);
                    shared_findings.extend(here.map(|here| (entry, here)));
                }
                _ => {}
            }
        }
        Self { index, report, name, findings, shared_findings }
    }

    pub fn anchor(&self) -> String {
        instance_anchor(self.index)
    }

    pub fn line_anchor(&self, line: u32) -> String {
        line_anchor(self.index, line)
    }

    /// `Some` if a finding links to the subject's lane map.
    pub fn map_anchor(&self, subject: Subject) -> Option<String> {
        let mut homes = self.findings.iter().filter_map(|entry| entry.home);
        homes.any(|home| home.subject == Some(subject)).then(|| map_anchor(self.index, subject))
    }

    pub fn severities(&self) -> impl Iterator<Item = Severity> + Clone {
        let shared = self.shared_findings.iter().map(|(_, here)| here.severity);
        self.findings.iter().map(|entry| entry.finding.severity).chain(shared)
    }

    /// The most that one change would gain: the mending of a finding, or a whole kernel's next step.
    pub fn gain(&self) -> Gain {
        let time = self.report.time.as_ref().filter(|_| self.report.incomplete.is_empty());
        let step = time.and_then(|time| time.next_step);
        let shared = self.shared_findings.iter().map(|(_, here)| here.gain);
        let gains = self.findings.iter().map(|entry| entry.finding.gain).chain(shared);
        (gains.chain(step.map(|(_, gain)| Gain::About(gain))))
            .filter(|gain| gain.upper_bound() > 1.0)
            .max_by(|a, b| a.upper_bound().total_cmp(&b.upper_bound()))
            .unwrap_or_default()
    }

    /// As findings are ordered: errors, then warnings, then the rest, and each of those by gain.
    pub fn worst_first(a: &Self, b: &Self) -> Ordering {
        let severity = |it: &Self| it.severities().max().filter(|&worst| worst > Severity::Hint);
        (severity(b).cmp(&severity(a)))
            .then_with(|| b.gain().upper_bound().total_cmp(&a.gain().upper_bound()))
            .then_with(|| b.severities().count().cmp(&a.severities().count()))
    }
}

fn instance_anchor(index: usize) -> String {
    format!("kernel-{}", index + 1)
}

fn line_anchor(index: usize, line: u32) -> String {
    format!("{}-line-{line}", instance_anchor(index))
}

fn map_anchor(index: usize, subject: Subject) -> String {
    match subject {
        Subject::Access(access) => format!("{}-access-{access}", instance_anchor(index)),
        Subject::Branch(branch) => format!("{}-branch-{branch}", instance_anchor(index)),
    }
}
