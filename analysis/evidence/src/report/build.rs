//! Resolves analyses into reports: one for each instance, block shape and target.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use gpulint_ir::{BranchKind, SiteId, SourceMap, Span};
use gpulint_rules::{Analysis, Compiled, Evidence, LaunchSite};
use gpulint_warp::{AccessFacts, BranchFacts};
use rustc_hash::FxHashMap;

use super::{AccessReport, BranchReport, Gap, KernelReport, LaunchReport, LineCount, TimeReport};

/// The runs of analyses that share an instance, a block shape and a target.
pub fn alike(analyses: &[Analysis]) -> impl Iterator<Item = &[Analysis]> {
    analyses.chunk_by(|a, b| {
        Arc::ptr_eq(&a.instance, &b.instance)
            && (a.launch.block, a.target) == (b.launch.block, b.target)
    })
}

/// The report on one run that [`alike`] gives.
pub fn build(alike: &[Analysis], unit: &Arc<Path>) -> KernelReport {
    let mut first = report(&alike[0], unit);
    alike[1..].iter().for_each(|other| first.absorb(report(other, unit)));
    let sized = alike.iter().find(|analysis| analysis.launch.blocks().is_some());
    KernelReport { time: time(sized.unwrap_or(&alike[0])), ..first }
}

fn time(analysis: &Analysis) -> Option<TimeReport> {
    let mut execution = analysis.execution().filter(|execution| !execution.workload.is_partial)?;
    // A check disassembles only some kernels, so the gains of findings go by the source's counts.
    if let Some(mix) = analysis.compiled.as_ref().and_then(|compiled| compiled.counts?.mix) {
        execution.count_as(mix);
    }
    let estimate = execution.estimate();
    Some(TimeReport {
        next_step: execution.best_change(&estimate),
        estimate,
        grid: analysis.launch.grid,
        measured: None,
    })
}

/// Sorts reports, and merges those that several units gave for one instance, shape and target.
pub fn merge(reports: Vec<KernelReport>) -> Vec<KernelReport> {
    let mut kernels: BTreeMap<_, Vec<KernelReport>> = BTreeMap::new();
    for report in reports {
        let known =
            kernels.entry((report.span.clone(), report.qualified_name.clone())).or_default();
        let is_alike = |other: &&mut KernelReport| {
            (&other.template_arguments, other.block, other.target)
                == (&report.template_arguments, report.block, report.target)
                && (other.symbol.is_none()
                    || report.symbol.is_none()
                    || other.symbol == report.symbol)
        };
        match known.iter_mut().find(is_alike) {
            Some(other) => other.absorb(report),
            None => known.push(report),
        }
    }
    kernels.into_values().flatten().collect()
}

impl KernelReport {
    /// Takes in another launch of the same shape. Each line keeps its worst cost, as findings do.
    fn absorb(&mut self, other: Self) {
        for launch in other.launches {
            if !self.launches.contains(&launch) {
                self.launches.push(launch);
            }
        }
        let is_sized = |time: &Option<TimeReport>| time.as_ref().map(|time| time.estimate.is_sized);
        if is_sized(&other.time) > is_sized(&self.time) {
            self.time = other.time;
        }
        self.block_from = self.block_from.min(other.block_from);
        self.resources.dynamic_shared =
            self.resources.dynamic_shared.or(other.resources.dynamic_shared);
        for gap in other.incomplete {
            if self.incomplete.iter().all(|known| known.reason != gap.reason) {
                self.incomplete.push(gap);
            }
        }
        keep_worst(
            &mut self.accesses,
            other.accesses,
            |it| (it.span.clone(), it.callers.clone(), it.space, it.operation),
            |it| it.cost.ok().map(|mean| mean.ratio()),
        );
        let place = |it: &BranchReport| (it.span.clone(), it.callers.clone());
        keep_worst(&mut self.branches, other.branches, place, |it| it.divergent);
    }
}

/// Adds `theirs` to `mine`. Those with equal keys pair up in order, and the one that ranks higher stays.
fn keep_worst<T, K: Hash + Eq>(
    mine: &mut Vec<T>,
    theirs: Vec<T>,
    key: impl Fn(&T) -> K,
    rank: impl Fn(&T) -> Option<f64>,
) {
    let mut slots: FxHashMap<K, Vec<usize>> = FxHashMap::default();
    for (index, each) in mine.iter().enumerate().rev() {
        slots.entry(key(each)).or_default().push(index);
    }
    for each in theirs {
        match slots.get_mut(&key(&each)).and_then(Vec::pop) {
            Some(index) if rank(&each) > rank(&mine[index]) => mine[index] = each,
            Some(_) => {}
            None => mine.push(each),
        }
    }
}

fn report(analysis: &Analysis, unit: &Arc<Path>) -> KernelReport {
    let Analysis { instance, facts, compiled, .. } = analysis;
    let (kernel, map) = (&instance.kernel, &instance.map);
    let places = Places { map, kernel: &kernel.span };
    let live_registers =
        match compiled.as_ref().filter(|compiled| !compiled.live_registers.is_empty()) {
            Some(compiled) => by_line(
                compiled.live_registers.iter().map(|(span, count)| (span, *count)),
                u32::max,
            ),
            None => {
                let live = facts.registers.live.iter();
                by_line(
                    live.flat_map(|(place, count)| map.stack(place).map(|span| (span, *count))),
                    u32::max,
                )
            }
        };
    let compiled_peak = compiled
        .iter()
        .flat_map(|compiled| &compiled.live_registers)
        .max_by_key(|(_, count)| count);
    let spills = compiled.iter().flat_map(|compiled| &compiled.spills);
    let branches = facts.branches.iter().filter(|branch| branch.kind != BranchKind::Predicate);
    KernelReport {
        name: kernel.name.clone(),
        qualified_name: kernel.qualified_name.clone(),
        template_arguments: instance.template_arguments.clone(),
        identity: instance.program.identity.clone(),
        symbol: compiled.as_ref().map(|compiled| compiled.symbol.clone()),
        span: kernel.span.clone(),
        definition: kernel.definition.clone(),
        unit: unit.clone(),
        target: analysis.target,
        block: analysis.launch.block,
        block_from: analysis.block_from,
        launches: analysis.sites.iter().map(launch).collect(),
        attributes: instance.program.attributes.clone(),
        resources: analysis.resources,
        compiler: compiled.as_ref().map(|compiled| compiled.compiler.clone()),
        language: analysis.language(),
        register_peak: compiled_peak
            .map(|(span, _)| span)
            .or(map.stack(&facts.registers.peak).next())
            .cloned(),
        live_registers,
        spill_lines: by_line(spills.map(|(span, count)| (span, *count)), u32::saturating_add),
        accesses: facts
            .accesses
            .iter()
            .map(|access| places.access(access, compiled.as_deref()))
            .collect(),
        branches: branches.map(|branch| places.branch(branch, compiled.as_deref())).collect(),
        features: facts.features.clone(),
        pipeline: super::pipeline::describe(analysis),
        time: None,
        listing: compiled.as_ref().map(|compiled| compiled.listing.clone()).unwrap_or_default(),
        incomplete: analysis
            .gaps()
            .map(|gap| Gap { span: places.resolve(&gap.place).0, reason: gap.reason })
            .collect(),
    }
}

fn launch(site: &LaunchSite) -> LaunchReport {
    let LaunchSite { grid, dynamic_shared, .. } = *site;
    LaunchReport { span: site.span.clone(), callers: site.callers.clone(), grid, dynamic_shared }
}

fn by_line<'a>(
    counts: impl Iterator<Item = (&'a Span, u32)>,
    combine: fn(u32, u32) -> u32,
) -> Vec<LineCount> {
    // Comparing paths is slow, and nearly all spans of a kernel share a few.
    let mut files: Vec<(&Arc<Path>, BTreeMap<u32, u32>)> = Vec::new();
    for (span, count) in counts {
        let known = files.iter().position(|(file, _)| file.as_os_str() == span.file.as_os_str());
        let index = known.unwrap_or_else(|| {
            files.push((&span.file, BTreeMap::new()));
            files.len() - 1
        });
        let total = files[index].1.entry(span.start.line).or_default();
        *total = combine(*total, count);
    }
    files.sort_by_key(|&(file, _)| file);
    let lines = files.into_iter().flat_map(|(file, lines)| {
        lines.into_iter().map(|(line, count)| LineCount { file: file.clone(), line, count })
    });
    lines.collect()
}

struct Places<'a> {
    map: &'a SourceMap,
    kernel: &'a Span,
}

impl Places<'_> {
    /// The innermost span and the calls that lead there. Code without lines counts at its kernel.
    fn resolve(&self, place: &[SiteId]) -> (Span, Vec<Span>) {
        let mut stack = self.map.stack(place);
        (stack.next().unwrap_or(self.kernel).clone(), stack.cloned().collect())
    }

    fn access(&self, access: &AccessFacts, compiled: Option<&Compiled>) -> AccessReport {
        let is_priced = compiled.is_some_and(|compiled| compiled.priced.contains(&access.place));
        let (span, callers) = self.resolve(&access.place);
        AccessReport {
            span,
            callers,
            space: access.space,
            operation: access.operation,
            form: access.form,
            width: access.width,
            name: access.name.clone(),
            cost: access.cost,
            evidence: if is_priced { Evidence::Compiled } else { Evidence::Source },
            assumes: access.assumes.clone(),
            requests: access.requests,
            sample: access.sample.clone(),
            stride: access.stride.clone(),
            measured: None,
        }
    }

    fn branch(&self, branch: &BranchFacts, compiled: Option<&Compiled>) -> BranchReport {
        let (span, callers) = self.resolve(&branch.place);
        BranchReport {
            span,
            callers,
            kind: branch.kind,
            is_predicated: compiled
                .is_some_and(|compiled| compiled.predicated.contains(&branch.place)),
            divergent: branch.divergent,
            assumes: branch.assumes.clone(),
            sample: branch.sample.clone(),
            measured: None,
        }
    }
}
