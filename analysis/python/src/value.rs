//! What the interpreter knows of a Python object.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::formatting::Style;
use crate::text::Text;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Value {
    #[default]
    Unknown,
    None,
    Int(i64),
    /// `str` or `bytes`.
    Text(Rc<Text>),
    Template(Rc<Text>, Style),
    /// Also a tuple.
    List(Rc<[Value]>),
    /// Something imported or built in, by its full dotted name.
    Foreign(Rc<str>),
    /// This and the next two are indices into the interpreter's tables.
    Function(usize),
    /// Also an instance of it.
    Class(usize),
    Program(usize),
    /// A kernel by its name, with its program if that is known.
    Kernel(Option<usize>, Rc<str>),
    /// A grid, a block and the bytes of shared memory.
    Configuration(Rc<[Value; 3]>),
}

pub(crate) type Variables<'t> = FxHashMap<&'t str, Value>;

impl Value {
    /// The value after a branch at `at`. `None` gives way, since code that compiles or launches it fails.
    pub fn either(self, other: Self, at: Range<usize>) -> Self {
        match (self, other) {
            (one, other) if one == other => one,
            (Self::None, value) | (value, Self::None) => value,
            (Self::Text(one), Self::Text(other)) => one.either(&other, at).into(),
            _ => Self::Unknown,
        }
    }

    pub fn int(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    pub fn string(&self) -> Option<String> {
        if let Self::Text(text) = self { text.known() } else { None }
    }

    /// As a part of a string that is written at `at`.
    pub fn text(&self, at: Range<usize>) -> Text {
        if let Self::Text(text) = self { Text::clone(text) } else { Text::unknown(at) }
    }

    /// Those of a list. Any other value is its own only item, and `None` has none.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            Self::None => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// What it costs to copy or compare.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) | Self::Template(text, _) => text.0.len(),
            Self::List(items) => 1 + items.iter().map(Self::size).sum::<usize>(),
            Self::Configuration(items) => 1 + items.iter().map(Self::size).sum::<usize>(),
            _ => 1,
        }
    }

    pub fn depth(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            Self::Configuration(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Self::Text(Rc::new(text))
    }
}

/// The arguments of one call.
#[derive(Default)]
pub(crate) struct Arguments<'t> {
    /// Those before any `*rest`.
    pub positional: Vec<Value>,
    pub keywords: Variables<'t>,
    /// Whether a `*rest` or `**rest` may give more.
    pub is_open: bool,
    /// The whole call.
    pub at: Range<usize>,
}

impl Arguments<'_> {
    /// For a parameter that takes no position.
    pub const KEYWORD_ONLY: usize = usize::MAX;

    pub fn given(&self, position: usize, keyword: &str) -> Option<Value> {
        let given = self.keywords.get(keyword).or(self.positional.get(position));
        given.cloned().or(self.is_open.then_some(Value::Unknown))
    }

    pub fn get(&self, position: usize, keyword: &str) -> Value {
        self.given(position, keyword).unwrap_or(Value::None)
    }
}
