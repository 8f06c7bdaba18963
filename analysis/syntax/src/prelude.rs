//! Built-in text that stands in for headers. Most of it is read only when a unit asks for its names.

use std::sync::{Arc, OnceLock};

use crate::predefined::Predefined;
use crate::preprocess::{HeaderMemos, MacroTable, Preprocessor};
use crate::{Dialect, Item, Symbol};

/// One built-in header.
#[derive(Clone, Copy, Debug)]
pub struct PreludePart {
    /// The names that it adds to the global namespace, apart from operators, with spaces between
    /// them. A `*` at the end of one stands for any ending.
    ///
    /// A part with no names comes before every unit, and only such a part can give it macros.
    pub names: &'static str,
    pub text: &'static str,
}

/// The prelude of one dialect.
#[derive(Default)]
pub struct Prelude {
    /// Those of the device pass.
    pub(crate) macros: MacroTable,
    pub(crate) host_directives: String,
    /// Those of the parts that come before every unit.
    pub items: Vec<Item>,
    deferred: Vec<Deferred>,
}

struct Deferred {
    names: Vec<&'static str>,
    text: &'static str,
    items: OnceLock<Vec<Item>>,
}

fn read<'t>(macros: &MacroTable, texts: impl Iterator<Item = &'t str>) -> (MacroTable, Vec<Item>) {
    let (files, memos) = (Vec::new(), HeaderMemos::default());
    let mut preprocessor = Preprocessor::new(&files, &[], macros, &memos);
    texts.for_each(|text| preprocessor.run_builtin(text));
    preprocessor.into_prelude()
}

impl Prelude {
    pub(crate) fn new(parts: &[PreludePart], dialect: &Dialect) -> Self {
        let predefined = Predefined::of(dialect);
        let eager = parts.iter().filter(|part| part.names.is_empty()).map(|part| part.text);
        let directives = predefined.directives();
        let (mut macros, items) =
            read(&MacroTable::default(), [directives.as_str()].into_iter().chain(eager));
        for name in predefined.device_names() {
            if let Some(definition) = macros.get_mut(&Symbol::new(name)).and_then(Arc::get_mut) {
                definition.differs_on_host = true;
            }
        }
        let deferred = parts.iter().filter(|part| !part.names.is_empty()).map(|part| Deferred {
            names: part.names.split(' ').collect(),
            text: part.text,
            items: OnceLock::new(),
        });
        Self {
            macros,
            host_directives: predefined.host_directives(),
            items,
            deferred: deferred.collect(),
        }
    }

    /// The numbers of the parts that are read on demand.
    pub fn deferred_parts(&self) -> std::ops::Range<usize> {
        0..self.deferred.len()
    }

    pub fn may_declare(&self, part: usize, name: &str) -> bool {
        let first = name.as_bytes().first();
        let mut alike =
            self.deferred[part].names.iter().filter(|own| own.as_bytes().first() == first);
        alike.any(|own| own.strip_suffix('*').map_or(*own == name, |start| name.starts_with(start)))
    }

    pub fn part(&self, part: usize) -> &[Item] {
        let Deferred { text, items, .. } = &self.deferred[part];
        items.get_or_init(|| read(&self.macros, [*text].into_iter()).1)
    }
}
