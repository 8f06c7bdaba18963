//! Macro definitions, and the table that records which of them each header reads and writes.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::token::{Kind, Spelling, Token, kind_at};
use crate::{SourceFile, Symbol, name};

pub(crate) struct Macro {
    /// `None` for an object-like macro. A variadic parameter counts.
    pub parameters: Option<usize>,
    pub is_variadic: bool,
    pub body: Vec<Token>,
    /// It is predefined, and the host pass has another or none.
    pub differs_on_host: bool,
    /// Covers the definition and its place, both of which end up in the tokens that it gives.
    hash: u64,
}

impl Macro {
    /// An empty macro, which marks a file as included.
    pub(super) fn marker() -> Self {
        Self {
            parameters: None,
            is_variadic: false,
            body: Vec::new(),
            differs_on_host: false,
            hash: 1,
        }
    }

    /// Reads what follows `#define name`.
    pub(super) fn parse(
        name: &Token,
        mut tokens: Vec<Token>,
        file: Option<&SourceFile>,
    ) -> Option<Self> {
        let is_function = tokens
            .first()
            .is_some_and(|first| first.kind == Kind::OpenParen && !first.has(Token::SPACE_BEFORE));
        let (mut parameters, mut is_variadic) = (FxHashMap::default(), false);
        if is_function {
            let close = tokens.iter().position(|token| token.kind == Kind::CloseParen)?;
            for parameter in tokens[1..close].split(|token| token.kind == Kind::Comma) {
                is_variadic = parameter.last().is_some_and(|token| token.kind == Kind::Ellipsis);
                let name = match parameter {
                    [] if close == 1 => break,
                    [_] if is_variadic => name!("__VA_ARGS__"),
                    [name] => name.text,
                    [name, _] if is_variadic => name.text,
                    _ => return None,
                };
                if parameters.insert(name, parameters.len() as u32).is_some() {
                    return None;
                }
            }
            tokens.drain(..=close);
        }
        if kind_at(&tokens, 0) == Kind::Paste {
            return None;
        }
        if let Some(file) = file.filter(|_| !tokens.is_empty()) {
            record_spellings(file, name, &mut tokens);
        }
        let mut hash = FxBuildHasher.hash_one((is_function, parameters.len(), is_variadic));
        for token in &mut tokens {
            token.flags |= Token::FROM_BODY;
            token.start = 0;
            if let Some(&index) = parameters.get(&token.text) {
                (token.kind, token.start) = (Kind::Parameter, index);
            }
            hash = FxBuildHasher.hash_one((
                hash,
                token.text,
                token.kind,
                token.flags,
                token.start,
                token.spelling,
            ));
        }
        Some(Self {
            parameters: is_function.then_some(parameters.len()),
            is_variadic,
            body: tokens,
            differs_on_host: false,
            hash: hash | 1,
        })
    }
}

/// The file and line of every definition so far, numbered from 1 so that a token can name one.
#[derive(Default)]
struct Definitions {
    numbers: FxHashMap<(Symbol, u32), u32>,
    places: Vec<(Arc<Path>, u32)>,
}

static DEFINITIONS: LazyLock<Mutex<Definitions>> = LazyLock::new(Mutex::default);

/// The file and first line of the definition that a [`Spelling`] names.
pub(crate) fn definition_place(definition: u32) -> Option<(Arc<Path>, u32)> {
    let index = definition.checked_sub(1)? as usize;
    DEFINITIONS.lock().unwrap_or_else(PoisonError::into_inner).places.get(index).cloned()
}

fn record_spellings(file: &SourceFile, name: &Token, body: &mut [Token]) {
    let first_line = file.position(name.start).line;
    let definition = {
        let Definitions { numbers, places } =
            &mut *DEFINITIONS.lock().unwrap_or_else(PoisonError::into_inner);
        *numbers.entry((file.key, first_line)).or_insert_with(|| {
            places.push((file.path.clone(), first_line));
            places.len() as u32
        })
    };
    for token in body {
        let position = file.position(token.start);
        if let (Ok(line), Ok(column), Ok(length)) = (
            position.line.wrapping_sub(first_line).try_into(),
            position.column.try_into(),
            (token.end - token.start).try_into(),
        ) {
            token.spelling = Spelling { definition, line, length, column };
        }
    }
}

pub(crate) type MacroTable = FxHashMap<Symbol, Arc<Macro>>;

/// The macros of one unit, on top of the prelude's.
pub(super) struct Macros<'a> {
    prelude: &'a MacroTable,
    slots: FxHashMap<Symbol, Slot>,
    /// One for each header that is being recorded, outermost first.
    recordings: Vec<Recording>,
    /// Counts the recordings started so far.
    clock: u32,
    /// Whether a macro that differs on the host has been read.
    pub depends_on_pass: bool,
}

#[derive(Default)]
struct Slot {
    definition: Option<Arc<Macro>>,
    written_at: u32,
    /// The last recording that noted a read.
    read_by: u32,
}

struct Recording {
    started_at: u32,
    /// The name, the hash of its definition, and when that was written.
    reads: Vec<(Symbol, u64, u32)>,
    writes: Vec<Symbol>,
}

/// What a header needs of the macros before it, and what it does to them.
pub(super) struct MacroEffects {
    reads: Vec<(Symbol, u64)>,
    writes: Vec<(Symbol, Option<Arc<Macro>>)>,
    depends_on_pass: bool,
}

impl MacroEffects {
    pub(super) fn len(&self) -> usize {
        self.reads.len() + self.writes.len()
    }
}

fn hash_of(definition: Option<&Arc<Macro>>) -> u64 {
    definition.map_or(0, |definition| definition.hash)
}

fn differs_on_host(definition: Option<&Arc<Macro>>) -> bool {
    definition.is_some_and(|definition| definition.differs_on_host)
}

fn lookup<'a>(
    slots: &'a FxHashMap<Symbol, Slot>,
    prelude: &'a MacroTable,
    name: Symbol,
) -> Option<&'a Arc<Macro>> {
    slots.get(&name).map_or_else(|| prelude.get(&name), |slot| slot.definition.as_ref())
}

impl<'a> Macros<'a> {
    pub(super) fn new(prelude: &'a MacroTable) -> Self {
        Self {
            prelude,
            slots: FxHashMap::default(),
            recordings: Vec::new(),
            clock: 0,
            depends_on_pass: false,
        }
    }

    fn peek(&self, name: Symbol) -> Option<&Arc<Macro>> {
        lookup(&self.slots, self.prelude, name)
    }

    pub(super) fn get(&mut self, name: Symbol) -> Option<&Arc<Macro>> {
        if self.recordings.is_empty() {
            let definition = lookup(&self.slots, self.prelude, name);
            self.depends_on_pass |= differs_on_host(definition);
            return definition;
        }
        let recording = self.recordings.last_mut()?;
        let slot = self.slots.entry(name).or_insert_with(|| Slot {
            definition: self.prelude.get(&name).cloned(),
            ..Slot::default()
        });
        if slot.read_by != recording.started_at && slot.written_at < recording.started_at {
            slot.read_by = recording.started_at;
            recording.reads.push((name, hash_of(slot.definition.as_ref()), slot.written_at));
        }
        self.depends_on_pass |= differs_on_host(slot.definition.as_ref());
        slot.definition.as_ref()
    }

    pub(super) fn set(&mut self, name: Symbol, definition: Option<Arc<Macro>>) {
        self.slots.insert(name, Slot { definition, written_at: self.clock, read_by: 0 });
        if let Some(recording) = self.recordings.last_mut() {
            recording.writes.push(name);
        }
    }

    pub(super) fn start_recording(&mut self) {
        self.clock += 1;
        self.recordings.push(Recording {
            started_at: self.clock,
            reads: Vec::new(),
            writes: Vec::new(),
        });
    }

    pub(super) fn finish_recording(&mut self) -> MacroEffects {
        let Recording { mut reads, mut writes, .. } =
            self.recordings.pop().expect("a recording was started");
        let mut seen = FxHashSet::default();
        reads.retain(|&(name, ..)| seen.insert(name));
        seen.clear();
        writes.retain(|&name| seen.insert(name));
        if let Some(outer) = self.recordings.last_mut() {
            outer
                .reads
                .extend(reads.iter().filter(|&&(.., written_at)| written_at < outer.started_at));
            outer.writes.extend(&writes);
        }
        let is_of_pass =
            |&(name, hash, _): &_| hash != 0 && differs_on_host(self.prelude.get(&name));
        MacroEffects {
            depends_on_pass: reads.iter().any(is_of_pass),
            reads: reads.into_iter().map(|(name, hash, _)| (name, hash)).collect(),
            writes: writes.into_iter().map(|name| (name, self.peek(name).cloned())).collect(),
        }
    }

    /// Whether every macro that a header read is now as it was then.
    pub(super) fn allow(&self, effects: &MacroEffects) -> bool {
        effects.reads.iter().all(|&(name, hash)| hash_of(self.peek(name)) == hash)
    }

    pub(super) fn replay(&mut self, effects: &MacroEffects) {
        self.depends_on_pass |= effects.depends_on_pass;
        if !self.recordings.is_empty() {
            for &(name, _) in &effects.reads {
                self.get(name);
            }
        }
        for (name, definition) in &effects.writes {
            self.set(*name, definition.clone());
        }
    }

    pub(super) fn into_table(self) -> MacroTable {
        self.slots.into_iter().filter_map(|(name, slot)| Some((name, slot.definition?))).collect()
    }
}
