//! Triton kernels, from a cache folder or for a Python file from the user's caches.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_hardware::Target;
use gpulint_ir::{Name, Span};
use gpulint_rules::{Analysis, BlockSource, Kernel, phrase};
use gpulint_toolchain::{Environment, Origin, TritonEntry};

use super::Tools;
use super::code::line_span;
use super::moves::{move_spans, same_lines};
use super::output::Output;
use super::standalone::{self, Subject};
use crate::outcome::Problems;
use crate::session::Session;
use crate::{Problem, Settings, files};

/// The characters of an entry's hash that tell the specialisations of one kernel apart.
const SHOWN_HASH: usize = 8;

pub(super) struct Job {
    /// A cache, or a Python file.
    path: Arc<Path>,
    /// The text of a Python file, which may be an unsaved buffer.
    pub text: Option<Arc<str>>,
    pub caches: Vec<PathBuf>,
    settings: Arc<Settings>,
}

/// An entry with the Python that it was compiled from, where that is known.
struct Located {
    entry: TritonEntry,
    origin: Option<Origin>,
    file: Option<PathBuf>,
}

impl Job {
    pub fn new(session: Session<'_>, path: &Arc<Path>) -> Self {
        let text = session.source(path).map(|source| source.text.clone());
        let caches = match text {
            Some(_) => TritonEntry::user_caches(&Environment::of_process()),
            None => vec![path.to_path_buf()],
        };
        Self { path: path.clone(), text, caches, settings: session.settings(path).clone() }
    }

    pub fn run(&self, tools: &Tools, problems: &mut Problems) -> Vec<Analysis> {
        let mut work = Vec::new();
        for mut entries in self.current_entries(problems) {
            entries.sort_by_cached_key(|located| std::cmp::Reverse(located.entry.written()));
            let is_one_of_many = entries.len() > 1;
            entries.truncate(self.settings.max_instances);
            work.extend(entries.into_iter().map(|located| (located, is_one_of_many)));
        }
        let results = tools.map(work, |(located, is_one_of_many)| {
            let mut problems = Problems::default();
            let result = self.analyse(&located, is_one_of_many, tools, &mut problems);
            let folder = located.entry.path().parent().unwrap_or(&self.path);
            (result.map_err(|cause| Problem::in_file(folder, cause)), problems)
        });
        let mut analyses = Vec::new();
        for (result, found) in results {
            problems.extend(&found);
            match result {
                Ok(more) => analyses.extend(more),
                Err(problem) => problems.errors.push(problem),
            }
        }
        analyses
    }

    /// The entries that still fit their Python, in a list for each kernel.
    fn current_entries(&self, problems: &mut Problems) -> Vec<Vec<Located>> {
        let mut kernels: BTreeMap<_, Vec<Located>> = BTreeMap::new();
        let mut stale = 0;
        for entry in self.caches.iter().flat_map(|cache| TritonEntry::find(cache)) {
            let name = entry.path().file_stem().unwrap_or_default().to_string_lossy().into_owned();
            if self.text.as_ref().is_some_and(|text| !text.contains(&name)) {
                continue;
            }
            let origin = entry.origin();
            let file = origin.as_ref().and_then(|origin| entry.locate(&origin.file));
            let located = Located { entry, origin, file };
            match self.is_current(&located) {
                Some(true) => {
                    kernels.entry((located.file.clone(), name)).or_default().push(located)
                }
                Some(false) => stale += 1,
                None => {}
            }
        }
        if stale > 0 {
            let entries = phrase::count(stale, "cached kernel");
            problems.notes.push(Problem::in_file(
                &self.path,
                format!("left out {entries}, compiled from text that has since changed"),
            ));
        } else if kernels.is_empty() && self.text.is_some() {
            let advice = "no compiled Triton kernel of this file was found: \
                          run it once, or pass its cache folder";
            problems.notes.push(Problem::in_file(&self.path, advice));
        }
        kernels.into_values().collect()
    }

    /// Whether the Python is still what was compiled; `None` for an entry of another file than ours.
    fn is_current(&self, Located { entry, origin, file }: &Located) -> Option<bool> {
        let (Some(origin), Some(file)) = (origin, file) else {
            return self.text.is_none().then_some(true);
        };
        if self.text.is_some() && file.canonicalize().ok() != self.path.canonicalize().ok() {
            return None;
        }
        let (saved, _) = files::read_text(file).ok()?;
        let is_untouched = *file == origin.file
            && file.metadata().and_then(|data| data.modified()).ok() <= entry.written();
        let is_saved = self.text.as_ref().is_none_or(|text| {
            same_lines(text, &saved, *origin.lines().start(), *origin.lines().end())
        });
        Some(is_saved && (is_untouched && origin.is_defined_in(&saved) || origin.fits(&saved)))
    }

    fn analyse(
        &self,
        located: &Located,
        is_one_of_many: bool,
        tools: &Tools,
        problems: &mut Problems,
    ) -> Result<Vec<Analysis>, String> {
        let Located { entry, origin, file } = located;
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
        let kernel = origin.as_ref().map(|origin| Arc::new(kernel_of(origin)));
        let subjects = kernels.iter().map(|code| Subject {
            code,
            kernel: kernel.clone(),
            block: Some(([triton.threads, 1, 1], BlockSource::Launch)),
            dynamic_shared: triton.shared_bytes.try_into().ok(),
            parameters: origin.as_ref().map_or(&[], |origin| &origin.parameters),
        });
        let mut analyses =
            standalone::analyse(subjects.collect(), entry.path(), target, &self.settings, tools);
        output.add_machine_code(&mut analyses, tools, entry.path(), problems);

        let here: Option<Arc<Path>> = if self.text.is_some() {
            Some(self.path.clone())
        } else {
            file.as_deref().map(Arc::from)
        };
        for analysis in &mut analyses {
            move_spans(analysis, &|span| {
                if origin.as_ref().is_some_and(|origin| *span.file == *origin.file) {
                    let file = here.as_ref().unwrap_or(&span.file).clone();
                    return Some(Span { file, ..span.clone() });
                }
                let is_library = span.file.iter().any(|part| part == "site-packages");
                (!is_library).then(|| span.clone())
            });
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
        match self.settings.targets.as_slice() {
            [] => Some(own),
            targets => targets.iter().copied().find(is_same),
        }
    }
}

fn kernel_of(origin: &Origin) -> Kernel {
    let span = line_span(&origin.file, origin.line);
    let end = line_span(&origin.file, *origin.lines().end()).end;
    let name = Name::from(origin.function.as_str());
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
