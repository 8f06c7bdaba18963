//! The compiler's evidence in an editor, between one compilation and the next.
//!
//! An instance keeps its evidence while its IR and the text of its definition are unchanged. The IR
//! holds no positions, so that is true of a kernel that only moved, and the two source maps then
//! tell where each of its lines went.

use std::path::Path;
use std::sync::Arc;

use gpulint_ir::{SourceMap, Span};
use gpulint_rules::{Analysis, Instance, Kernel, SourceText, Sources};
use rustc_hash::{FxHashMap, FxHashSet};

use super::CompileResult;
use super::code::entry_parameters;
use super::moves::{Edit, Moves, move_spans, same_lines};
use crate::outcome::Problems;
use crate::session::Session;
use crate::unit::UnitSpec;

/// Evidence stays for as long as a file that it was made for is open.
#[derive(Default)]
pub(super) struct Kept {
    units: FxHashMap<UnitSpec, Arc<KeptUnit>>,
    files: FxHashMap<Arc<Path>, KeptFile>,
}

/// What the jobs of one open file gave.
#[derive(Default)]
struct KeptFile {
    /// A hash of all that its last job depended on.
    stamp: Option<u64>,
    units: FxHashSet<UnitSpec>,
    python: Option<KeptPython>,
}

/// The files of a unit as they were compiled.
pub(super) type Texts = FxHashMap<Arc<Path>, Arc<SourceText>>;

#[derive(Clone, Default)]
pub(super) struct KeptUnit {
    pub instances: Vec<KeptInstance>,
    pub standalone: Vec<Analysis>,
    pub texts: Texts,
    pub problems: Problems,
}

#[derive(Clone)]
pub(super) struct KeptInstance {
    source: Arc<Instance>,
    definition: String,
    merged: Vec<Analysis>,
}

pub(super) struct KeptPython {
    pub text: Arc<str>,
    pub analyses: Vec<Analysis>,
}

impl Kept {
    pub fn stamp(&self, path: &Path) -> Option<u64> {
        self.files.get(path)?.stamp
    }

    pub fn of_unit(&self, spec: &UnitSpec) -> Option<Arc<KeptUnit>> {
        self.units.get(spec).cloned()
    }

    pub fn add(&mut self, CompileResult { path, stamp, units, python }: CompileResult) {
        let file = self.files.entry(path).or_default();
        (file.stamp, file.python) = (Some(stamp), python);
        file.units.extend(units.iter().map(|(spec, _)| spec.clone()));
        units.into_iter().for_each(|(spec, unit)| self.add_unit(spec, unit));
    }

    pub fn forget(&mut self, closed: &Path) {
        self.files.remove(closed);
        self.units.retain(|spec, _| self.files.values().any(|file| file.units.contains(spec)));
    }

    /// A unit serves several open files, each with some of its instances, so the others stay.
    fn add_unit(&mut self, spec: UnitSpec, mut unit: KeptUnit) {
        let old = self.of_unit(&spec).unwrap_or_default();
        let is_replaced = |old: &KeptInstance| {
            unit.instances.iter().any(|new| is_same_instance(&new.source, &old.source))
        };
        let others: Vec<_> =
            old.instances.iter().filter(|old| !is_replaced(old)).cloned().collect();
        unit.instances.extend(others);
        self.units.insert(spec, Arc::new(unit));
    }

    /// Triton compiles a function again when it moves, so only one that stayed in place is kept.
    pub fn of_python(&self, session: Session<'_>, path: &Path) -> Vec<Analysis> {
        let kept = self.files.get(path).and_then(|file| file.python.as_ref());
        let Some((kept, now)) = kept.zip(session.source(path)) else { return Vec::new() };
        let is_unchanged = |analysis: &&Analysis| {
            let Span { start, end, .. } = analysis.instance.kernel.definition;
            same_lines(&kept.text, &now.text, start.line, end.line)
        };
        kept.analyses.iter().filter(is_unchanged).cloned().collect()
    }
}

fn is_same_instance(one: &Instance, other: &Instance) -> bool {
    let parameters = |instance: &Instance| {
        let parameters = entry_parameters(&instance.program).unwrap_or_default();
        parameters.iter().map(|each| each.type_name.clone()).collect::<Vec<_>>()
    };
    one.kernel.qualified_name == other.kernel.qualified_name
        && one.template_arguments == other.template_arguments
        && one.program.identity == other.program.identity
        && parameters(one) == parameters(other)
}

impl KeptInstance {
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

    fn holds_for(&self, session: Session<'_>, instance: &Instance) -> bool {
        let definition = &instance.kernel.definition;
        is_same_instance(&self.source, instance)
            && self.source.program == instance.program
            && session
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
                Arc::new(Instance { map: SourceMap { sites }, ..(*now).clone() })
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

impl KeptUnit {
    /// Refines what is unchanged, and returns the kernels that only the compiler knows.
    pub fn apply(
        &self,
        session: Session<'_>,
        analyses: &mut [Analysis],
        problems: &mut Problems,
    ) -> Vec<Analysis> {
        problems.extend(&self.problems);
        for alike in analyses.chunk_by_mut(|a, b| Arc::ptr_eq(&a.instance, &b.instance)) {
            if let Some(kept) =
                self.instances.iter().find(|kept| kept.holds_for(session, &alike[0].instance))
            {
                kept.apply(alike);
            }
        }
        self.unharmed_standalone(session, analyses)
    }

    /// Without IR from the source, only an edit inside another kernel is known to be harmless.
    fn unharmed_standalone(&self, session: Session<'_>, analyses: &[Analysis]) -> Vec<Analysis> {
        if self.standalone.is_empty() {
            return Vec::new();
        }
        let edits = self
            .texts
            .iter()
            .filter_map(|(file, old)| Edit::between(file, old.text(), session.text(file)?.text()));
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
