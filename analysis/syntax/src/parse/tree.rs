//! tree-sitter's tree of a skeleton, with nodes that know their tokens.
//!
//! A skeleton has no names, so most statements have one that was seen before. Trees are therefore
//! memoised on its text, in a flat form that is also quicker to walk than tree-sitter's own.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, LazyLock};

use tree_sitter::{ParseOptions, ParseState};

use super::mask::Skeleton;
use crate::Symbol;
use crate::cache::Cache;

pub(super) struct Tree {
    entries: Arc<[Entry]>,
    skeleton: Skeleton,
}

/// A node that is named or fills a field. Its descendants follow it.
struct Entry {
    kind: Symbol,
    field: Option<Symbol>,
    is_named: bool,
    bytes: Range<u32>,
    descendants: u32,
}

type Parsed = Option<Arc<[Entry]>>;

/// The entries of each skeleton, or `None` if it has an error; weighed in bytes of skeleton.
static TREES: LazyLock<Cache<Box<[u8]>, Parsed>> = LazyLock::new(|| Cache::new(400_000));

pub(crate) fn forget_trees() {
    TREES.clear();
}

thread_local! {
    static PARSER: RefCell<tree_sitter::Parser> = RefCell::new({
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&tree_sitter_cuda::LANGUAGE.into()).expect("the grammar suits the library");
        parser
    });
}

impl Tree {
    /// `None` if there is any error.
    pub(super) fn parse(skeleton: Skeleton) -> Option<Self> {
        let text = skeleton.text.as_slice();
        let entries = TREES.get(text).unwrap_or_else(|| {
            let entries = parse(text).map(|tree| flatten(&tree));
            TREES.insert(text.into(), entries.clone(), text.len());
            entries
        })?;
        Some(Self { entries, skeleton })
    }

    pub(super) fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }
}

/// Error recovery is slow and its trees mislead, so it is cut short.
fn parse(text: &[u8]) -> Option<tree_sitter::Tree> {
    PARSER.with_borrow_mut(|parser| {
        let mut stop_at_error = |state: &ParseState| {
            if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut stop_at_error);
        let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options));
        if tree.is_none() {
            parser.reset();
        }
        tree.filter(|tree| !tree.root_node().has_error())
    })
}

fn flatten(tree: &tree_sitter::Tree) -> Arc<[Entry]> {
    let (mut entries, mut ancestors) = (Vec::<Entry>::new(), Vec::new());
    let mut cursor = tree.walk();
    loop {
        let (node, field) = (cursor.node(), cursor.field_name());
        if node.is_named() || field.is_some() {
            entries.push(Entry {
                kind: Symbol::new(node.kind()),
                field: field.map(Symbol::new),
                is_named: node.is_named(),
                bytes: node.start_byte() as u32..node.end_byte() as u32,
                descendants: 0,
            });
            if cursor.goto_first_child() {
                ancestors.push(entries.len() - 1);
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            let Some(parent) = ancestors.pop() else { return entries.into() };
            entries[parent].descendants = (entries.len() - parent - 1) as u32;
            cursor.goto_parent();
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    tree: &'a Tree,
    index: usize,
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.tree.entries[self.index]
    }

    pub(super) fn kind(self) -> &'static str {
        self.entry().kind.as_str()
    }

    fn all_children(self) -> impl Iterator<Item = Self> {
        let last = self.index + self.entry().descendants as usize;
        let at = move |index: usize| (index <= last).then_some(Self { index, ..self });
        std::iter::successors(at(self.index + 1), move |child| {
            at(child.index + child.entry().descendants as usize + 1)
        })
    }

    pub(super) fn fields(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.all_children()
            .filter(move |child| child.entry().field.is_some_and(|field| field == name))
    }

    pub(super) fn field(self, name: &'static str) -> Option<Self> {
        self.fields(name).next()
    }

    /// The children other than punctuation and keywords.
    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        self.all_children().filter(|child| child.entry().is_named)
    }

    pub(super) fn first_child(self) -> Option<Self> {
        self.children().next()
    }

    pub(super) fn child_of_kind(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    fn first_piece(self) -> usize {
        self.tree.skeleton.piece_at[self.entry().bytes.start as usize] as usize
    }

    fn last_piece(self) -> usize {
        self.tree.skeleton.piece_at[self.entry().bytes.end.saturating_sub(1) as usize] as usize
    }

    pub(super) fn start(self) -> usize {
        self.tree.skeleton.pieces[self.first_piece()].start as usize
    }

    pub(super) fn end(self) -> usize {
        self.tree.skeleton.pieces[self.last_piece()].end as usize
    }

    pub(super) fn tokens(self) -> Range<usize> {
        self.start()..self.end()
    }

    /// Where the masked tokens directly before it start.
    pub(super) fn masked_start(self) -> usize {
        self.tree.skeleton.pieces[self.first_piece().saturating_sub(1)].end as usize
    }

    /// Where the masked tokens directly after it end.
    pub(super) fn masked_end(self) -> usize {
        let next = self.tree.skeleton.pieces.get(self.last_piece() + 1);
        next.map_or(self.end(), |piece| piece.start as usize)
    }
}
