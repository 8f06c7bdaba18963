//! Gives a kernel the bodies of the device functions that other `.cu` files define, as `nvlink` does.
//!
//! The front end leaves each as a function without blocks, named by its symbol. A program that has
//! none is not touched, and no file is searched for it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use gpulint_ir::{FunctionId, Lowered, Name, Program};
use rustc_hash::FxHashMap;

use super::definers::{self, Exports};
use super::linker::Linker;
use crate::inputs::{Session, UnitSpec};

/// The main file of the unit that defines a function, and the function with all that it calls.
type Export = (Arc<Path>, Lowered);

/// What the kernels of one plan take from other units.
#[derive(Default)]
pub(super) struct Imports {
    /// By the calling unit and the symbol.
    found: FxHashMap<(UnitSpec, Name), Option<Export>>,
    /// All that the defining units read.
    pub reads: BTreeSet<Arc<Path>>,
}

impl Imports {
    pub fn link(&mut self, session: Session<'_>, spec: &UnitSpec, lowered: &mut Lowered) {
        let mut wanted = declared(&lowered.program, 0);
        if wanted.is_empty() {
            return;
        }
        let mut linker = Linker::new(lowered, &spec.main);
        while !wanted.is_empty() {
            self.search(session, spec, wanted.iter().map(|(_, symbol)| symbol));
            let first_new = linker.program().functions.len();
            for (id, symbol) in wanted {
                if let Some((file, definition)) = &self.found[&(spec.clone(), symbol)] {
                    linker.define(id, file, definition);
                }
            }
            wanted = declared(linker.program(), first_new);
        }
    }

    /// Each round asks every symbol's next candidate, so that a file is read once for many symbols.
    fn search<'s>(
        &mut self,
        session: Session<'_>,
        spec: &UnitSpec,
        symbols: impl Iterator<Item = &'s Name>,
    ) {
        let mut open = BTreeMap::new();
        for symbol in symbols {
            self.found.entry((spec.clone(), symbol.clone())).or_insert_with(|| {
                open.insert(symbol, definers::candidates(session, &spec.main, symbol).into_iter());
                None
            });
        }
        while !open.is_empty() {
            let mut asked: BTreeMap<Arc<Path>, Vec<Name>> = BTreeMap::new();
            open.retain(|&symbol, files| {
                files
                    .next()
                    .map(|file| asked.entry(file).or_default().push(symbol.clone()))
                    .is_some()
            });
            for (file, symbols) in asked {
                session.stop_if_cancelled();
                let exports =
                    Exports::of(session, &UnitSpec::new(session, &file, spec.target), symbols);
                for (symbol, definition) in &exports.functions {
                    open.remove(symbol);
                    let found = Some((file.clone(), definition.clone()));
                    self.found.insert((spec.clone(), symbol.clone()), found);
                }
                if !exports.functions.is_empty() {
                    self.reads.extend(exports.reads.iter().cloned());
                }
            }
        }
    }

    /// The symbols that were looked for.
    pub fn symbols(&self) -> BTreeSet<Name> {
        self.found.keys().map(|(_, symbol)| symbol.clone()).collect()
    }
}

/// The functions from number `first` on that have no body.
fn declared(program: &Program, first: usize) -> Vec<(FunctionId, Name)> {
    let functions = program.functions.iter().enumerate().skip(first);
    let empty = functions.filter(|(_, function)| function.blocks.is_empty());
    let named = empty.map(|(index, function)| (FunctionId::new(index), function.name.clone()));
    named.filter(|(id, _)| !program.entries.contains(id)).collect()
}
