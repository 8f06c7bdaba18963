//! Reads the command line of nvcc, clang or hipcc into [`Flags`]. Unknown options are ignored.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use super::options::{Meaning, Tool, standard};
use super::targets::Targets;
use super::{CompileCommand, Entry};
use crate::files::{self, name_of};
use crate::{Compiler, Flags, Language, Macro, Switch, normalize};

/// Options files may name each other, or themselves.
const MOST_OPTIONS_FILES: usize = 32;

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
    let mut programs =
        words.iter().take(8).filter(|word| !word.starts_with('-') && !word.contains('='));
    let (compiler, is_hipcc) =
        programs.find_map(|word| compiler_named(name_of(Path::new(word)))).unzip();
    let mut parser = Parser {
        directory: &entry.directory,
        tool: if compiler == Some(Compiler::Nvcc) { Tool::Nvcc } else { Tool::Clang },
        language: if is_hipcc == Some(true) {
            Some(Language::Hip)
        } else {
            language_of_extension(file)
        },
        words: words.into(),
        forwarded: BTreeMap::new(),
        flags: Flags { compiler, ..Flags::default() },
        targets: Targets::default(),
        options_files: Vec::new(),
        problems,
    };
    parser.read_all();
    let Parser { mut language, mut flags, targets, options_files, problems, .. } = parser;
    let targets = targets.finish();
    flags.virtual_capabilities =
        targets.iter().filter_map(|target| Some(target.virtual_arch?.capability)).collect();
    if targets.iter().any(|target| target.arch.starts_with("gfx")) {
        language = Some(Language::Hip);
    }
    CompileCommand { file: file.to_owned(), language, flags, targets, options_files, problems }
}

/// The compiler that a program's name stands for, and whether that is hipcc.
fn compiler_named(name: &str) -> Option<(Compiler, bool)> {
    match name.trim_end_matches(".exe") {
        "nvcc" | "nvcc_wrapper" => Some((Compiler::Nvcc, false)),
        "hipcc" => Some((Compiler::Clang, true)),
        name => name.contains("clang").then_some((Compiler::Clang, false)),
    }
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
    /// Who reads `words`.
    tool: Tool,
    words: VecDeque<String>,
    /// The words for the tools that come after this one.
    forwarded: BTreeMap<Tool, Vec<String>>,
    language: Option<Language>,
    flags: Flags,
    targets: Targets,
    options_files: Vec<PathBuf>,
    problems: Vec<String>,
}

impl Parser<'_> {
    /// Reads the command's own words, and then those that it hands to each other tool.
    fn read_all(&mut self) {
        self.read_words();
        while let Some((tool, words)) = self.forwarded.pop_first() {
            let own = self.flags.clone();
            (self.tool, self.words) = (tool, words.into());
            self.read_words();
            // nvcc puts what it forwards ahead of its own options.
            let flags = &mut self.flags;
            if tool == Tool::HostCompiler {
                flags.macros.rotate_left(own.macros.len());
                flags.include_dirs.rotate_left(own.include_dirs.len());
                flags.system_include_dirs.rotate_left(own.system_include_dirs.len());
                flags.forced_includes.rotate_left(own.forced_includes.len());
            }
            flags.max_registers = own.max_registers.or(flags.max_registers);
        }
    }

    fn read_words(&mut self) {
        while let Some(word) = self.words.pop_front() {
            self.word(&word);
        }
    }

    fn word(&mut self, word: &str) {
        if let Some(file) = word.strip_prefix('@') {
            return self.apply(Meaning::OptionsFile, file);
        }
        let Some(option) = word.strip_prefix("--").or(word.strip_prefix('-')) else { return };
        let tool = self.tool;
        if let Some(list) = option.strip_prefix("Wp,") {
            self.forward(Tool::Preprocessor, list.split(',').map(str::to_owned));
        } else if let Some((switch, is_set)) = tool.switch(option) {
            self.set(switch, is_set);
        } else if let Some(meaning) = tool.meaning(option) {
            let value = self.words.pop_front().unwrap_or_default();
            self.apply(meaning, &value);
        } else if let Some((name, value)) = option.split_once('=')
            && let Some(meaning) = tool.meaning(name)
        {
            self.apply(meaning, value);
        } else if let Some((name, value)) = ["I", "D", "U", "x", "isystem", "iquote", "idirafter"]
            .iter()
            .find_map(|name| Some((name, option.strip_prefix(name)?)))
            && let Some(meaning) = tool.meaning(name)
        {
            self.apply(meaning, value);
        }
    }

    /// Words go only to later tools, so that the reading ends.
    fn forward(&mut self, tool: Tool, words: impl IntoIterator<Item = String>) {
        if tool > self.tool {
            self.forwarded.entry(tool).or_default().extend(words);
        }
    }

    fn set(&mut self, switch: Switch, is_set: bool) {
        if is_set {
            self.flags.switches.insert(switch);
        } else {
            self.flags.switches.remove(&switch);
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
            Meaning::MaxRegisters => {
                self.flags.max_registers = value.parse().ok().filter(|&count| count > 0)
            }
            Meaning::GenerateCode => self.targets.generate_code(value),
            Meaning::Arch => self.targets.arch(value),
            Meaning::Code => self.targets.code(value),
            Meaning::OffloadArch => self.targets.offload(value),
            Meaning::NoOffloadArch => self.targets.remove_offload(value),
            Meaning::IncludePtx(is_included) => self.targets.include_ptx(value, is_included),
            Meaning::InputLanguage => match value {
                "cu" | "cuda" => self.language = Some(Language::Cuda),
                "hip" => self.language = Some(Language::Hip),
                _ => {}
            },
            Meaning::OptionsFile => {
                self.paths(value).iter().rev().for_each(|path| self.expand(path))
            }
            Meaning::ForwardedList(tool) => {
                // nvcc joins the parts with spaces, in a command that a shell splits again.
                let text = split_commas(value).join(" ");
                let words = split_words(&text, "a forwarded option", &mut self.problems);
                self.forward(tool, words);
            }
            Meaning::ForwardedWord(tool) => self.forward(tool, [value.to_owned()]),
            Meaning::SwitchIf(switch, word) => self.set(switch, value == word),
            Meaning::Ignored => {}
        }
    }

    fn list(&self, value: &str) -> Vec<String> {
        if self.tool == Tool::Nvcc || value.is_empty() {
            split_commas(value)
        } else {
            vec![value.to_owned()]
        }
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
        self.options_files.push(path.to_owned());
        let what = format!("the options file {}", path.display());
        if self.options_files.len() > MOST_OPTIONS_FILES {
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
