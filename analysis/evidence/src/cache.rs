//! The compiler's evidence in an editor, between one compilation and the next.
//!
//! An instance keeps its evidence while its IR and the text of its definition are unchanged. The IR
//! holds no positions, so that is true of a kernel that only moved, and the two source maps then
//! tell where each of its lines went.

use std::path::Path;
use std::sync::Arc;

use gpulint_ir::{Problems, SourceMap, Span};
use gpulint_rules::{Analysis, Instance, Kernel, SourceText, Sources};
use gpulint_toolchain::ToolError;
use rustc_hash::FxHashMap;

use crate::moves::{Edit, Moves, move_spans, same_lines};

/// The files of a unit as they were compiled.
pub type Texts = FxHashMap<Arc<Path>, Arc<SourceText>>;

#[derive(Clone, Default)]
pub struct CachedUnit {
    pub instances: Vec<CachedInstance>,
    pub standalone: Vec<Analysis>,
    pub texts: Texts,
    pub problems: Problems,
    /// Why the compiler gave nothing.
    pub failure: Option<ToolError>,
}

#[derive(Clone)]
pub struct CachedInstance {
    source: Arc<Instance>,
    definition: String,
    merged: Vec<Analysis>,
}

pub struct CachedPython {
    pub text: Arc<str>,
    pub analyses: Vec<Analysis>,
}

impl CachedPython {
    /// Triton compiles a function again when it moves, so only one that stayed in place is kept.
    pub fn unchanged_in(&self, text: &str) -> Vec<Analysis> {
        let is_unchanged = |analysis: &&Analysis| {
            let Span { start, end, .. } = analysis.instance.kernel.definition;
            same_lines(&self.text, text, start.line, end.line)
        };
        self.analyses.iter().filter(is_unchanged).cloned().collect()
    }
}

fn is_same_instance(one: &Instance, other: &Instance) -> bool {
    let parameters = |instance: &Instance| {
        let parameters = instance.program.entry_parameters().unwrap_or_default();
        parameters.iter().map(|each| each.type_name.clone()).collect::<Vec<_>>()
    };
    one.kernel.qualified_name == other.kernel.qualified_name
        && one.template_arguments == other.template_arguments
        && one.program.identity == other.program.identity
        && parameters(one) == parameters(other)
}

impl CachedInstance {
    /// `source` and `merged` are a job's analyses before and after it ran.
    pub fn all(source: &[Analysis], merged: &[Analysis], texts: &Texts) -> Vec<Self> {
        let pairs: Vec<_> =
            source.iter().zip(merged).filter(|(_, merged)| merged.compiled.is_some()).collect();
        let instances = pairs.chunk_by(|a, b| Arc::ptr_eq(&a.0.instance, &b.0.instance));
        instances
            .filter_map(|alike| {
                let source = alike[0].0.instance.clone();
                let span = &source.kernel.definition;
                let definition = texts.get(&span.file)?.snippet(span).to_owned();
                let merged = alike.iter().map(|pair| pair.1.clone()).collect();
                Some(Self { source, definition, merged })
            })
            .collect()
    }

    fn holds_for(&self, sources: &dyn Sources, instance: &Instance) -> bool {
        let definition = &instance.kernel.definition;
        is_same_instance(&self.source, instance)
            && self.source.program == instance.program
            && sources
                .text(&definition.file)
                .is_some_and(|text| text.snippet(definition) == self.definition)
    }

    /// `alike` are the instance's analyses from the present text.
    fn apply(&self, alike: &mut [Analysis]) {
        let (now, mut shared) = (alike[0].instance.clone(), None);
        let moves = Moves::between(&self.source.map, &now.map);
        for analysis in alike {
            let same_launch = self.merged.iter().find(|kept| kept.launch == analysis.launch);
            let mut kept = same_launch.unwrap_or(&self.merged[0]).clone();
            move_spans(&mut kept, &|span| Some(moves.apply(span)));
            let instance = shared.get_or_insert_with(|| {
                let added = kept.instance.map.sites.iter().skip(now.map.sites.len());
                let sites = now.map.sites.iter().chain(added).cloned().collect();
                Arc::new(Instance { map: SourceMap { sites, ..now.map }, ..(*now).clone() })
            });
            analysis.instance = instance.clone();
            kept.resources.dynamic_shared = analysis.resources.dynamic_shared;
            (analysis.resources, analysis.compiled) = (kept.resources, kept.compiled);
            if same_launch.is_some() {
                analysis.facts = kept.facts;
            } else if let Some(compiled) = analysis.compiled.as_mut().map(Arc::make_mut) {
                (compiled.priced, compiled.is_whole) = (Vec::new(), false);
            }
        }
    }
}

impl CachedUnit {
    /// A unit serves several open files, each with some of its instances, so the others stay.
    pub fn keep_other_instances(&mut self, old: &Self) {
        let is_replaced = |old: &CachedInstance| {
            self.instances.iter().any(|new| is_same_instance(&new.source, &old.source))
        };
        let others: Vec<_> =
            old.instances.iter().filter(|old| !is_replaced(old)).cloned().collect();
        self.instances.extend(others);
    }

    /// Refines what is unchanged, and returns the kernels that only the compiler knows.
    pub fn apply(
        &self,
        sources: &dyn Sources,
        analyses: &mut [Analysis],
        problems: &mut Problems,
    ) -> Vec<Analysis> {
        problems.extend(&self.problems);
        for alike in analyses.chunk_by_mut(|a, b| Arc::ptr_eq(&a.instance, &b.instance)) {
            if let Some(kept) =
                self.instances.iter().find(|kept| kept.holds_for(sources, &alike[0].instance))
            {
                kept.apply(alike);
            }
        }
        self.unharmed_standalone(sources, analyses)
    }

    /// Without IR from the source, only an edit inside another kernel is known to be harmless.
    fn unharmed_standalone(&self, sources: &dyn Sources, analyses: &[Analysis]) -> Vec<Analysis> {
        if self.standalone.is_empty() {
            return Vec::new();
        }
        let edits = self
            .texts
            .iter()
            .filter_map(|(file, old)| Edit::between(file, old.text(), sources.text(file)?.text()));
        let edits: Vec<_> = edits.collect();
        let is_harmless = |edit: &Edit, own: &Kernel| {
            let mut others = analyses
                .iter()
                .map(|other| &other.instance.kernel)
                .filter(|other| other.name != own.name);
            others.any(|other| edit.lies_in(&other.definition))
        };
        let unharmed = self
            .standalone
            .iter()
            .filter(|kept| edits.iter().all(|edit| is_harmless(edit, &kept.instance.kernel)));
        let mut standalone: Vec<_> = unharmed.cloned().collect();
        for analysis in standalone.iter_mut().filter(|_| !edits.is_empty()) {
            move_spans(analysis, &|span| {
                Some(edits.iter().fold(span.clone(), |span, edit| edit.apply(span)))
            });
        }
        standalone
    }
}
