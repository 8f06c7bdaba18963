//! Triton kernels, from a cache folder or for a Python file from the user's caches.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_hardware::Target;
use gpulint_ir::{Name, Problem, Problems, Span};
use gpulint_rules::{Analysis, BlockSource, Kernel, KernelLanguage, phrase};
use gpulint_toolchain::{Environment, Origin, PythonFunction, PythonModule, TritonEntry};

use crate::code::line_span;
use crate::moves::move_spans;
use crate::output::Output;
use crate::standalone::{self, Subject};
use crate::{Additions, Preferences, Tools};

/// The characters of an entry's hash that tell the specialisations of one kernel apart.
const SHOWN_HASH: usize = 8;

const NOT_CACHED: &str = "Triton has not compiled it: run it once, or pass its cache folder";
const STALE: &str = "its Python has changed since Triton compiled it: run it again";
const UNUSABLE: &str = "no entry of Triton's cache for it could be used";

pub struct TritonJob {
    /// A cache, or a Python file.
    pub path: Arc<Path>,
    /// The text of a Python file, which may be an unsaved buffer.
    pub text: Option<Arc<str>>,
    pub preferences: Arc<dyn Preferences>,
    /// Gives the text of a file on disk.
    pub read: fn(&Path) -> Option<Arc<str>>,
}

/// An entry with the Python that it was compiled from, where that is known.
struct Located {
    entry: TritonEntry,
    origin: Option<Origin>,
    file: Option<Arc<Path>>,
    /// `None` in a known file if the entry is stale.
    function: Option<PythonFunction>,
}

struct PythonFile {
    module: PythonModule,
    /// On disk, unless the text is an unsaved buffer.
    metadata: Option<std::fs::Metadata>,
    size: u64,
}

/// The Python files that entries lead to. One that cannot be read is `None`.
type PythonFiles = BTreeMap<Arc<Path>, Option<PythonFile>>;

impl PythonFile {
    fn new(path: &Path, saved: Option<Arc<str>>, buffer: Option<&Arc<str>>) -> Option<Self> {
        let text = buffer.or(saved.as_ref())?;
        let metadata = path.metadata().ok().filter(|_| saved.as_ref() == Some(text));
        let size = metadata.as_ref().map_or(text.len() as u64, std::fs::Metadata::len);
        Some(Self { module: PythonModule::parse(text.clone()), metadata, size })
    }

    /// The function that an entry was compiled from, if it is still the same.
    fn function_of(
        &self,
        entry: &TritonEntry,
        origin: &Origin,
        is_in_place: bool,
    ) -> Option<PythonFunction> {
        let modified = self.metadata.as_ref().and_then(|data| data.modified().ok());
        let is_untouched = is_in_place && modified.is_some() && modified <= entry.written();
        origin
            .function_in(&self.module)
            .filter(|_| is_untouched || origin.fits(&self.module, self.size))
    }
}

impl TritonJob {
    /// The folders in which to look for entries.
    pub fn caches(&self) -> Vec<PathBuf> {
        match self.text {
            Some(_) => TritonEntry::user_caches(&Environment::of_process()),
            None => vec![self.path.to_path_buf()],
        }
    }

    pub fn run(&self, tools: &Tools, problems: &mut Problems) -> Additions {
        let mut python = PythonFiles::new();
        if let Some(text) = &self.text {
            python.insert(
                self.path.clone(),
                PythonFile::new(&self.path, (self.read)(&self.path), Some(text)),
            );
        }
        let (current, stale): (Vec<_>, Vec<_>) = (self.entries(&mut python).into_iter())
            .partition(|located| located.file.is_none() || located.function.is_some());
        if !stale.is_empty() {
            let entries = phrase::count(stale.len(), "cached kernel");
            problems.notes.push(Problem::in_file(
                &self.path,
                format!("left out {entries}, compiled from text that has since changed"),
            ));
        }
        let mut kernels: BTreeMap<_, Vec<&Located>> = BTreeMap::new();
        for located in &current {
            let line = located.origin.as_ref().map(|origin| origin.line);
            kernels.entry((&located.file, line, located.entry.name())).or_default().push(located);
        }
        let analyses = self.analyse_all(kernels.into_values().collect(), tools, problems);
        let unanalysed = self.unanalysed(&python, &analyses, &current, &stale);
        Additions { analyses, unanalysed, ..Additions::default() }
    }

    /// The entries of the caches; for a Python file, only its own.
    fn entries(&self, python: &mut PythonFiles) -> Vec<Located> {
        // One of the caches may lie inside the other.
        let all: BTreeSet<_> = self.caches().iter().flat_map(|it| TritonEntry::find(it)).collect();
        let real = |path: &Path| path.canonicalize().ok();
        let located = all.into_iter().filter_map(|entry| {
            if self.text.as_ref().is_some_and(|text| !text.contains(entry.name())) {
                return None;
            }
            let origin = entry.origin();
            let found = origin.as_ref().and_then(|origin| entry.locate(&origin.file));
            let file = match &self.text {
                Some(_) if real(found.as_ref()?) != real(&self.path) => return None,
                Some(_) => Some(self.path.clone()),
                None => found.as_deref().map(Arc::from),
            };
            let function = origin.as_ref().zip(file.as_ref()).and_then(|(origin, file)| {
                let read = python
                    .entry(file.clone())
                    .or_insert_with(|| PythonFile::new(file, (self.read)(file), None));
                read.as_ref()?.function_of(&entry, origin, found.as_ref() == Some(&origin.file))
            });
            Some(Located { entry, origin, file, function })
        });
        located.collect()
    }

    /// `kernels` has the entries of each kernel.
    fn analyse_all(
        &self,
        kernels: Vec<Vec<&Located>>,
        tools: &Tools,
        problems: &mut Problems,
    ) -> Vec<Analysis> {
        let work = kernels.iter().flat_map(|entries| {
            entries.iter().enumerate().map(|(index, located)| (*located, index, entries.len()))
        });
        let results = tools.map(work.collect(), |(located, index, count)| {
            let mut problems = Problems::default();
            let budget = self.preferences.max_instances().saturating_sub(index);
            let result = self.analyse(located, count > 1, budget, tools, &mut problems);
            let folder = located.entry.path().parent().unwrap_or(&self.path);
            let analyses = result.unwrap_or_else(|cause| {
                problems.errors.push(Problem::in_file(folder, cause));
                Vec::new()
            });
            (analyses, problems)
        });
        let (mut results, mut all) = (results.into_iter(), Vec::new());
        for entries in &kernels {
            let mut analyses = Vec::new();
            for (mut more, found) in results.by_ref().take(entries.len()) {
                analyses.append(&mut more);
                problems.extend(&found);
            }
            if entries[0].function.as_ref().is_none_or(|function| function.is_autotuned) {
                self.leave_out_rejected(&mut analyses, problems);
            }
            all.append(&mut analyses);
        }
        all
    }

    /// The autotuner compiles every configuration, and passes over those that the GPU has no room for.
    fn leave_out_rejected(&self, analyses: &mut Vec<Analysis>, problems: &mut Problems) {
        let fits = |analysis: &Analysis| analysis.occupancy().blocks_per_sm > 0;
        let served: Vec<_> = analyses.iter().filter(|it| fits(it)).map(|it| it.target).collect();
        let rejected: Vec<_> =
            analyses.extract_if(.., |it| !fits(it) && served.contains(&it.target)).collect();
        if let Some(first) = rejected.first() {
            let (name, count) =
                (&first.instance.kernel.name, phrase::count(rejected.len(), "configuration"));
            let note =
                format!("left out {count} of `{name}`, too large for the autotuner to launch");
            problems.notes.push(Problem::in_file(&self.path, note));
        }
    }

    /// The kernels that have no analysis, each with the reason: all those of a Python file, or those
    /// that a cache has entries for.
    fn unanalysed(
        &self,
        python: &PythonFiles,
        analyses: &[Analysis],
        current: &[Located],
        stale: &[Located],
    ) -> Vec<(Kernel, Name)> {
        let mut unanalysed = Vec::new();
        for (path, file) in python.iter().filter_map(|(path, file)| Some((path, file.as_ref()?))) {
            for PythonFunction { name, lines, .. } in file.module.kernels() {
                let is_own =
                    |it: &Located| it.file.as_ref() == Some(path) && it.entry.name() == name;
                let kernel = kernel_at(path, &name, lines);
                let reason = match (current.iter().any(is_own), stale.iter().any(is_own)) {
                    _ if analyses.iter().any(|it| it.instance.kernel.span == kernel.span) => {
                        continue;
                    }
                    (true, _) => UNUSABLE,
                    (_, true) => STALE,
                    _ if self.text.is_some() => NOT_CACHED,
                    _ => continue,
                };
                unanalysed.push((kernel, reason.into()));
            }
        }
        unanalysed
    }

    fn analyse(
        &self,
        located: &Located,
        is_one_of_many: bool,
        budget: usize,
        tools: &Tools,
        problems: &mut Problems,
    ) -> Result<Vec<Analysis>, String> {
        let Located { entry, origin, file, function } = located;
        let triton = entry.read()?;
        let own: Target = triton.arch.parse().map_err(|error| format!("{error}"))?;
        let Some(target) = self.target_for(own) else {
            problems.notes.push(Problem::in_file(
                &self.path,
                format!("kernels compiled for {own} were left out: it is not a target"),
            ));
            return Ok(Vec::new());
        };
        let output = Output::new(&triton.compiled, target.vendor());
        let kernels = output.kernels(Some(entry.path()));
        let kernel = origin.as_ref().map(|origin| {
            let lines = function.as_ref().map_or(origin.line..=origin.line, |it| it.lines.clone());
            Arc::new(kernel_at(&origin.file, &origin.function, lines))
        });
        let subjects = kernels.iter().map(|code| Subject {
            code,
            kernel: kernel.clone(),
            block: Some(([triton.threads, 1, 1], BlockSource::Launch)),
            dynamic_shared: triton.shared_bytes.try_into().ok(),
            parameters: origin.as_ref().map_or(&[], |origin| &origin.parameters),
        });
        let mut analyses = standalone::analyse(
            subjects.collect(),
            entry.path(),
            target,
            &*self.preferences,
            budget,
            tools,
        );
        output.add_machine_code(&mut analyses, tools, entry.path(), problems);

        for analysis in &mut analyses {
            move_spans(analysis, &|span| {
                if origin.as_ref().is_some_and(|origin| *span.file == *origin.file) {
                    let file = file.as_ref().unwrap_or(&span.file).clone();
                    return Some(Span { file, ..span.clone() });
                }
                (!is_library(&span.file)).then(|| span.clone())
            });
            if let Some(compiled) = analysis.compiled.as_mut().map(Arc::make_mut) {
                compiled.language = KernelLanguage::Triton;
            }
            if is_one_of_many {
                Arc::make_mut(&mut analysis.instance).template_arguments = vec![short_hash(entry)];
            }
        }
        Ok(analyses)
    }

    /// The target of the settings that has the architecture of `own`; `own` if they name none.
    fn target_for(&self, own: Target) -> Option<Target> {
        let plain = |name: String| name.trim_end_matches(['a', 'f']).to_owned();
        let wanted = plain(own.to_string());
        let is_same = |target: &Target| plain(target.architecture().to_string()) == wanted;
        match self.preferences.targets() {
            [] => Some(own),
            targets => targets.iter().copied().find(is_same),
        }
    }
}

/// Whether a file is of an installed package, or of a checkout of Triton.
fn is_library(file: &Path) -> bool {
    file.iter().any(|part| part == "site-packages" || part == "dist-packages")
        || file.ancestors().any(|folder| folder.ends_with("triton/language"))
}

fn kernel_at(file: &Path, name: &str, lines: RangeInclusive<u32>) -> Kernel {
    let (span, end) = (line_span(file, *lines.start()), line_span(file, *lines.end()).end);
    let name = Name::from(name);
    Kernel {
        qualified_name: name.clone(),
        name,
        definition: Span { end, ..span.clone() },
        span,
        launches: Vec::new(),
        is_launched_elsewhere: true,
    }
}

/// An entry's folder is named by its hash.
fn short_hash(entry: &TritonEntry) -> Name {
    let folder = entry.path().parent().and_then(Path::file_name).unwrap_or_default();
    folder.to_string_lossy().chars().take(SHOWN_HASH).collect::<String>().into()
}
