//! Reads the command line of nvcc, clang or hipcc into [`Flags`]. Unknown options are ignored.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::targets::Targets;
use super::{CompileCommand, Entry};
use crate::files::{self, name_of};
use crate::{Flags, Language, Macro, Switch, normalize};

/// Options files may name each other, or themselves.
const MOST_OPTIONS_FILES: usize = 32;

#[derive(Clone, Copy)]
enum Meaning {
    Include,
    SystemInclude,
    ForcedInclude,
    Define,
    Undefine,
    Standard,
    MaxRegisters,
    GenerateCode,
    Arch,
    Code,
    OffloadArch,
    InputLanguage,
    OptionsFile,
    /// Holds options for another stage, of which the known ones count.
    Forwarded,
    /// Sets the switch if the value is this word, and clears it otherwise.
    SwitchIf(Switch, &'static str),
    /// Listed only so that its value is not taken for an option.
    Ignored,
}

/// The options that take a value, by their names without dashes.
fn meaning(name: &str) -> Option<Meaning> {
    Some(match name {
        "I" | "include-path" | "include-directory" | "iquote" => Meaning::Include,
        "isystem" | "system-include" | "idirafter" => Meaning::SystemInclude,
        "include" | "pre-include" => Meaning::ForcedInclude,
        "D" | "define-macro" => Meaning::Define,
        "U" | "undefine-macro" => Meaning::Undefine,
        "std" => Meaning::Standard,
        "maxrregcount" => Meaning::MaxRegisters,
        "gencode" | "generate-code" => Meaning::GenerateCode,
        "arch" | "gpu-architecture" => Meaning::Arch,
        "code" | "gpu-code" => Meaning::Code,
        "offload-arch" | "cuda-gpu-arch" | "amdgpu-target" => Meaning::OffloadArch,
        "x" => Meaning::InputLanguage,
        "optf" | "options-file" => Meaning::OptionsFile,
        "Xcompiler" | "compiler-options" | "Xptxas" | "ptxas-options" => Meaning::Forwarded,
        "rdc" | "relocatable-device-code" => {
            Meaning::SwitchIf(Switch::RelocatableDeviceCode, "true")
        }
        "ftz" => Meaning::SwitchIf(Switch::FlushDenormals, "true"),
        "prec-div" => Meaning::SwitchIf(Switch::ApproximateDivision, "false"),
        "prec-sqrt" => Meaning::SwitchIf(Switch::ApproximateSquareRoot, "false"),
        "fmad" => Meaning::SwitchIf(Switch::NoFusedMultiplyAdd, "false"),
        "default-stream" => Meaning::SwitchIf(Switch::PerThreadDefaultStream, "per-thread"),
        "o" | "MF" | "MT" | "Xlinker" | "linker-options" | "Xcudafe" | "Xcicc" | "Xfatbin"
        | "Xnvlink" | "Xarchive" | "Xclang" | "Xarch_host" | "mllvm" => Meaning::Ignored,
        _ => return None,
    })
}

fn switch(name: &str) -> Option<Switch> {
    Some(match name {
        "use_fast_math" | "ffast-math" => Switch::FastMath,
        "fgpu-flush-denormals-to-zero" => Switch::FlushDenormals,
        "dc" | "device-c" | "fgpu-rdc" | "fcuda-rdc" => Switch::RelocatableDeviceCode,
        "restrict" => Switch::RestrictParameters,
        "extra-device-vectorization" => Switch::ExtraVectorization,
        "mwavefrontsize64" => Switch::Wavefront64,
        _ => return None,
    })
}

pub(super) fn language_of_extension(file: &Path) -> Option<Language> {
    match file.extension()?.to_str()? {
        "cu" => Some(Language::Cuda),
        "hip" => Some(Language::Hip),
        _ => None,
    }
}

pub(super) fn parse(file: &Path, entry: &Entry) -> CompileCommand {
    let mut problems = Vec::new();
    let words = entry.arguments.clone().unwrap_or_else(|| {
        split_words(entry.command.as_deref().unwrap_or_default(), "the command", &mut problems)
    });
    // The compiler may follow a launcher such as `ccache` or `cmake -E env`.
    let runs = |compiler: &str| {
        words
            .iter()
            .take(8)
            .any(|word| name_of(Path::new(word)).trim_end_matches(".exe") == compiler)
    };
    let mut parser = Parser {
        directory: &entry.directory,
        is_nvcc: runs("nvcc"),
        language: if runs("hipcc") { Some(Language::Hip) } else { language_of_extension(file) },
        words: words.into(),
        flags: Flags::default(),
        targets: Targets::default(),
        options_files: 0,
        problems,
    };
    while let Some(word) = parser.words.pop_front() {
        parser.word(&word);
    }
    let Parser { mut language, flags, targets, problems, .. } = parser;
    let targets = targets.finish();
    if targets.iter().any(|target| target.arch.starts_with("gfx")) {
        language = Some(Language::Hip);
    }
    CompileCommand { file: file.to_owned(), language, flags, targets, problems }
}

fn split_words(text: &str, what: &str, problems: &mut Vec<String>) -> Vec<String> {
    let text = text.replace('\r', "");
    let mut lexer = shlex::Shlex::new(&text);
    let words = lexer.by_ref().collect();
    if lexer.had_error {
        problems.push(format!("{what} has an unclosed quote"));
    }
    words
}

/// Splits a value as nvcc does: at commas that are neither escaped nor inside double quotes.
fn split_commas(value: &str) -> Vec<String> {
    let (mut parts, mut part, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut characters = value.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' if characters.peek() == Some(&',') => part.extend(characters.next()),
            ',' if !is_quoted => parts.push(std::mem::take(&mut part)),
            _ => {
                is_quoted ^= character == '"';
                part.push(character);
            }
        }
    }
    parts.push(part);
    parts.retain(|part| !part.is_empty());
    parts
}

struct Parser<'a> {
    directory: &'a Path,
    is_nvcc: bool,
    words: VecDeque<String>,
    language: Option<Language>,
    flags: Flags,
    targets: Targets,
    options_files: usize,
    problems: Vec<String>,
}

impl Parser<'_> {
    fn word(&mut self, word: &str) {
        if let Some(file) = word.strip_prefix('@') {
            return self.apply(Meaning::OptionsFile, file);
        }
        let Some(option) = word.strip_prefix("--").or(word.strip_prefix('-')) else { return };
        if let Some(switch) = switch(option) {
            self.flags.switches.insert(switch);
        } else if let Some(meaning) = meaning(option) {
            let value = self.words.pop_front().unwrap_or_default();
            self.apply(meaning, &value);
        } else if let Some((name, value)) = option.split_once('=')
            && let Some(meaning) = meaning(name)
        {
            self.apply(meaning, value);
        } else if let Some((name, value)) = ["I", "D", "U", "x", "isystem", "iquote"]
            .iter()
            .find_map(|name| Some((name, option.strip_prefix(name)?)))
            && let Some(meaning) = meaning(name)
        {
            self.apply(meaning, value);
        }
    }

    fn apply(&mut self, meaning: Meaning, value: &str) {
        match meaning {
            Meaning::Include => self.flags.include_dirs.extend(self.paths(value)),
            Meaning::SystemInclude => self.flags.system_include_dirs.extend(self.paths(value)),
            Meaning::ForcedInclude => {
                let headers = self.list(value).into_iter().map(|name| self.find_header(&name));
                self.flags.forced_includes.extend(headers.collect::<Vec<_>>());
            }
            Meaning::Define => {
                self.flags.macros.extend(self.list(value).iter().map(|text| Macro::define(text)));
            }
            Meaning::Undefine => {
                self.flags.macros.extend(self.list(value).iter().map(|name| Macro::undefine(name)));
            }
            Meaning::Standard => self.flags.standard = standard(value).or(self.flags.standard),
            Meaning::MaxRegisters => self.flags.max_registers = value.parse().ok(),
            Meaning::GenerateCode => self.targets.generate_code(value),
            Meaning::Arch => self.targets.arch(value),
            Meaning::Code => self.targets.code(value),
            Meaning::OffloadArch => self.targets.offload(value),
            Meaning::InputLanguage => match value {
                "cu" | "cuda" => self.language = Some(Language::Cuda),
                "hip" => self.language = Some(Language::Hip),
                _ => {}
            },
            Meaning::OptionsFile => {
                self.paths(value).iter().rev().for_each(|path| self.expand(path))
            }
            Meaning::Forwarded => {
                // Only options that carry their value are taken, so none can swallow our next word.
                let is_complete = |word: &&str| {
                    word.starts_with("-I")
                        || word.starts_with("-D")
                        || word.contains("maxrregcount=")
                };
                let words =
                    value.split([',', ' ']).filter(|word| word.len() > 2).filter(is_complete);
                words.rev().for_each(|word| self.words.push_front(word.to_owned()));
            }
            Meaning::SwitchIf(switch, word) if value == word => {
                self.flags.switches.insert(switch);
            }
            Meaning::SwitchIf(switch, _) => self.flags.switches.retain(|&other| other != switch),
            Meaning::Ignored => {}
        }
    }

    fn list(&self, value: &str) -> Vec<String> {
        if self.is_nvcc || value.is_empty() { split_commas(value) } else { vec![value.to_owned()] }
    }

    fn paths(&self, value: &str) -> Vec<PathBuf> {
        let resolve = |path: &str| normalize(&self.directory.join(path.trim_matches('"')));
        if value.contains(',') && resolve(value).exists() {
            return vec![resolve(value)];
        }
        self.list(value).iter().map(|path| resolve(path)).collect()
    }

    /// `-include` looks in the working directory, then along the include path.
    fn find_header(&self, name: &str) -> PathBuf {
        let folders = self.flags.include_dirs.iter().chain(&self.flags.system_include_dirs);
        let beside = self.directory.join(name);
        let mut candidates =
            std::iter::once(beside.clone()).chain(folders.map(|dir| dir.join(name)));
        normalize(&candidates.find(|path| path.is_file()).unwrap_or(beside))
    }

    fn expand(&mut self, path: &Path) {
        self.options_files += 1;
        let what = format!("the options file {}", path.display());
        if self.options_files > MOST_OPTIONS_FILES {
            self.problems.push(format!("{what} is nested too deeply"));
            return self.problems.dedup();
        }
        match files::read_text(path, 4) {
            Ok(text) => {
                let words = split_words(&text, &what, &mut self.problems);
                words.into_iter().rev().for_each(|word| self.words.push_front(word));
            }
            Err(error) => self.problems.push(format!("{what} cannot be read: {error}")),
        }
    }
}

fn standard(value: &str) -> Option<u8> {
    match value.split_once("++")?.1 {
        "0x" => Some(11),
        "1y" => Some(14),
        "1z" => Some(17),
        "2a" => Some(20),
        "2b" => Some(23),
        year => year.parse().ok(),
    }
}
