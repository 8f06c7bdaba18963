//! Finds the `.cu` file that defines a device function which a unit only declares, and lowers it there.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use gpulint_cuda::{Sema, symbol_word};
use gpulint_ir::{Lowered, Name};
use gpulint_syntax::Item;

use crate::frontend::preprocess;
use crate::inputs::language::HostLanguage;
use crate::inputs::project::{FileKind, Index, closeness};
use crate::inputs::{Db, Mode, Session, UnitSpec, catch_panic};
use crate::plan::MOST_NEIGHBOURS;

/// What one unit gives for some symbols.
#[derive(Default, PartialEq)]
pub(super) struct Exports {
    pub functions: Vec<(Name, Lowered)>,
    pub reads: Vec<Arc<Path>>,
}

#[salsa::interned(revisions = 8)]
struct ExportsKey<'db> {
    spec: UnitSpec,
    symbols: Vec<Name>,
}

/// Keeps what an open file takes from its neighbours, which its keystrokes do not change.
#[salsa::tracked(returns(clone))]
fn exports_of<'db>(db: &'db dyn Db, key: ExportsKey<'db>) -> Arc<Exports> {
    Arc::new(Exports::read(Session::in_query(db), key.spec(db), key.symbols(db)))
}

impl Exports {
    pub fn of(session: Session<'_>, spec: &UnitSpec, symbols: Vec<Name>) -> Arc<Self> {
        match session.mode {
            Mode::Query => exports_of(session.db, ExportsKey::new(session.db, spec, symbols)),
            _ => Arc::new(Self::read(session, spec, &symbols)),
        }
    }

    /// A file that cannot be read defines nothing, and the caller's kernel says what it lacks.
    fn read(session: Session<'_>, spec: &UnitSpec, symbols: &[Name]) -> Self {
        let read = || {
            let syntax = preprocess(session, spec).ok()?;
            let mut unit = Sema::new(&syntax);
            let lower = |symbol: &Name| Some((symbol.clone(), unit.lower_export(symbol)?));
            Some(Self {
                functions: symbols.iter().filter_map(lower).collect(),
                reads: syntax.files.iter().map(|file| file.path.clone()).collect(),
            })
        };
        catch_panic(read).ok().flatten().unwrap_or_default()
    }
}

/// The files to ask for a symbol, nearest first. Those that seem to define its name come before
/// those that may only call it, or define it through a macro.
pub(super) fn candidates(session: Session<'_>, main: &Path, symbol: &str) -> Vec<Arc<Path>> {
    if HostLanguage::of(main).is_some() {
        return Vec::new();
    }
    let word = symbol_word(symbol);
    let mut files = Index::of_project(session, main)
        .find(|file| FileKind::of(file.path) == Some(FileKind::Device) && file.mentions(word));
    files.sort_by_cached_key(|file| {
        let defines = session.source(file).is_some_and(|it| seems_to_define(&it.text, word));
        (!defines, Reverse(closeness(file, main)))
    });
    files.truncate(MOST_NEIGHBOURS);
    files
}

/// Whether a word is followed by parameters and a body, or stands in an explicit instantiation.
fn seems_to_define(text: &str, word: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        if before.ends_with(is_in_word) || after.starts_with(is_in_word) {
            return false;
        }
        let head = before.rsplit([';', '{', '}', '\n']).next().unwrap_or(before);
        let has_body = after.matches([';', '{', '}']).next() == Some("{");
        head.trim_start().starts_with("template") || has_body && !head.contains(['(', '='])
    })
}

/// Whether a unit declares a device function without its body. Only then can it call into another.
pub(super) fn has_device_prototype(session: Session<'_>, spec: &UnitSpec) -> bool {
    let has_prototype = |item: &Item| {
        let (mut is_device, mut has_parameters) = (false, false);
        item.spellings().any(|word| {
            match word.as_str() {
                "__device__" => (is_device, has_parameters) = (true, false),
                ")" => has_parameters = true,
                ";" if is_device && has_parameters => return true,
                ";" | "{" => is_device = false,
                _ => {}
            }
            false
        })
    };
    let read = || preprocess(session, spec).is_ok_and(|it| it.items.iter().any(has_prototype));
    catch_panic(read) == Ok(true)
}
