//! What a rule is given to look at.

use std::cell::OnceCell;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use gpulint_hardware::{Target, Words};
use gpulint_ir::{ExpressionForm, Name, Program, SiteId, SourceMap, Space, Span};
use gpulint_timing::{Estimate, Execution};
use gpulint_warp::{AccessFacts, HostFacts, LaunchFacts, LaunchLoop};

use crate::{
    Analysis, BlockSource, Budget, Finding, Findings, Kernel, KernelLanguage, SourceText,
    Thresholds, phrase,
};

/// The text of the user's files.
pub trait Sources {
    /// `None` for a file that cannot be read, as the source of a binary may be.
    fn text(&self, file: &Path) -> Option<Arc<SourceText>>;
}

/// A program with the means to find its sites in the source.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub program: &'a Program,
    pub map: &'a SourceMap,
    pub sources: &'a dyn Sources,
}

impl<'a> Code<'a> {
    /// The innermost part of a place that lies in the user's files.
    pub fn span<'p>(&self, place: &'p [SiteId]) -> Option<&'p Span>
    where
        'a: 'p,
    {
        self.map.stack(place).next()
    }

    /// How the user wrote the expression at [`Self::span`].
    pub fn form(&self, place: &[SiteId]) -> ExpressionForm {
        let mut sites = self.map.chain(place);
        sites.find(|site| self.map.shows(site)).map(|site| site.form).unwrap_or_default()
    }

    /// Where a site is spelled, which is inside a `#define` for the body of a macro. Edits go here:
    /// the engine refuses those to a macro that has other uses.
    pub fn spelling(&self, site: SiteId) -> Option<&'a Span> {
        let site = self.map.site(site).filter(|site| self.map.shows(site))?;
        let span = site.macro_body.as_ref().or(site.span.as_ref())?;
        // Compiled code knows only where an expression starts.
        (span.start < span.end).then_some(span)
    }

    /// Whether a place was read from source in the user's files, and not from compiled code.
    pub fn is_source(&self, place: &[SiteId]) -> bool {
        place.last().is_some_and(|&site| self.spelling(site).is_some())
    }

    pub fn snippet(&self, span: &Span) -> Option<String> {
        Some(self.sources.text(&span.file)?.snippet(span).to_owned())
    }

    /// The text at [`Self::spelling`].
    pub fn spelled(&self, site: SiteId) -> Option<String> {
        self.snippet(self.spelling(site)?)
    }
}

/// One kernel instance under one launch, on one target. It dereferences to the [`Analysis`].
pub struct KernelContext<'a> {
    pub analysis: &'a Analysis,
    pub code: Code<'a>,
    pub thresholds: &'a Thresholds,
    pub budget: Budget,
    timed: OnceCell<Option<(Execution, Estimate)>>,
}

impl Deref for KernelContext<'_> {
    type Target = Analysis;

    fn deref(&self) -> &Analysis {
        self.analysis
    }
}

impl<'a> KernelContext<'a> {
    pub fn new(
        analysis: &'a Analysis,
        sources: &'a dyn Sources,
        thresholds: &'a Thresholds,
        budget: Budget,
    ) -> Self {
        let (program, map) = (&analysis.instance.program, &analysis.instance.map);
        Self {
            analysis,
            code: Code { program, map, sources },
            thresholds,
            budget,
            timed: OnceCell::new(),
        }
    }

    pub(crate) fn timed(&self) -> Option<&(Execution, Estimate)> {
        let estimated = |execution: Execution| {
            let estimate = execution.estimate();
            (execution, estimate)
        };
        self.timed.get_or_init(|| self.analysis.execution().map(estimated)).as_ref()
    }

    pub fn kernel(&self) -> &'a Kernel {
        &self.analysis.instance.kernel
    }

    /// The target's own words for a warp, a block, a sector and so on.
    pub fn words(&self) -> &'static Words {
        self.target.words()
    }

    pub fn accesses_in(&self, space: Space) -> impl Iterator<Item = &'a AccessFacts> + use<'a> {
        self.analysis.facts.accesses.iter().filter(move |access| access.space == space)
    }

    /// Triton maps elements to threads and lays out shared memory itself, so advice on those is moot.
    pub fn is_triton(&self) -> bool {
        self.language() == KernelLanguage::Triton
    }

    /// Whether the source states both the block and the template arguments. An error needs that.
    pub fn is_stated(&self) -> bool {
        self.block_from.is_stated() && !self.instance.is_assumed
    }

    /// Whether the kernel is sure to be launched with this block. Where the host chooses among several
    /// blocks or kernels, a pair may be for another GPU, or may never occur.
    pub fn has_sure_block(&self) -> bool {
        let is_chosen = self.block_from == BlockSource::Launch
            && !self.sites.is_empty()
            && self.sites.iter().all(|site| site.is_one_of_several);
        self.block_from.is_stated() && !is_chosen
    }

    /// Whether some launch gives this block, be it as one of several that the host chooses from by its sizes.
    pub fn has_likely_block(&self) -> bool {
        self.has_sure_block()
            || self.block_from == BlockSource::Launch
                && self.sites.iter().any(|site| !site.tests_device)
    }

    /// Notes on what a figure rests on: the block shape, a guessed instance, and `unknowns`.
    pub fn assumptions(&self, unknowns: &[Name]) -> Vec<String> {
        let threads = phrase::shape(self.launch.block);
        let launch = self.sites.first().map(|site| phrase::place(&site.span));
        let source = phrase::block_origin(self.block_from, launch, self.language());
        let mut notes =
            vec![format!("assumes {}s of {threads} threads, {source}", self.words().block)];
        notes.extend(self.instance.assumption());
        notes.extend(phrase::assumptions(unknowns).map(|it| it + ", known only at run time"));
        notes
    }
}

/// The host code of one translation unit, on one target.
pub struct HostContext<'a> {
    pub code: Code<'a>,
    pub facts: &'a HostFacts,
    pub target: Target,
    pub thresholds: &'a Thresholds,
    /// The start of the unit's main file.
    pub start: &'a Span,
    /// For each of `facts.launches`, the analysis of its kernel.
    pub launched: &'a [Option<&'a Analysis>],
}

impl<'a> HostContext<'a> {
    pub fn words(&self) -> &'static Words {
        self.target.words()
    }

    /// Reports at a launch; `message` is given the kernel's name.
    pub fn at_launch<'f>(
        &self,
        findings: &'f mut Findings<'_>,
        launch: &LaunchFacts,
        message: impl FnOnce(&str) -> String,
    ) -> &'f mut Finding {
        let qualified =
            self.code.program.kernels.get(launch.kernel.index()).map_or("", |kernel| &kernel.name);
        let name = qualified.rsplit("::").next().unwrap_or(qualified);
        let finding = findings.at(&launch.place, message(name));
        finding.kernel = Some(name.into());
        finding
    }

    /// The loops that launch kernels, less those that make two trips or go over the devices.
    pub fn repeating_loops(&self) -> impl Iterator<Item = &'a LaunchLoop> {
        self.facts
            .loops
            .iter()
            .filter(|each| !each.sets_device && each.trips.is_none_or(|trips| trips > 2))
    }

    /// Each launch with the analysis of its kernel instance, which is `None` where the definition
    /// was not found or the instance was not sampled. Launches that differ only in grid or arguments
    /// may share one analysis: compare its `launch` before relying on those.
    pub fn launches(&self) -> impl Iterator<Item = (&'a LaunchFacts, Option<&'a Analysis>)> {
        self.facts.launches.iter().zip(self.launched.iter().copied())
    }
}
