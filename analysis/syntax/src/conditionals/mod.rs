//! What the inactive branches of `#if` hide, and what would make them active.
//!
//! Each file has an [`Outline`] of its conditionals, read once from its raw text. The preprocessor
//! only records which branches it entered.

mod architectures;
mod functions;
mod kernels;
mod outline;

use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use functions::InactiveCode;
use gpulint_ir::Span;
pub use kernels::HiddenKernel;
pub(crate) use outline::Outline;
use outline::{Branch, Definition};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::token::{Kind, Token};
use crate::{Item, SourceFile, Symbol, TranslationUnit};

/// A branch of a conditional: its file, and the offset of the word after its `#`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BranchId(pub(crate) Symbol, pub(crate) u32);

/// Answers questions about the conditionals of one unit.
pub struct Conditionals<'a> {
    pub unit: &'a TranslationUnit,
    files: FxHashMap<&'a Path, &'a Arc<SourceFile>>,
    entered: FxHashSet<BranchId>,
    /// By file, in the order of their text.
    items: OnceCell<FxHashMap<Symbol, Vec<&'a Item>>>,
    /// Every `#define` in the unit's files, active or not.
    definitions: OnceCell<FxHashMap<Symbol, Vec<(&'a Outline, &'a Definition)>>>,
}

impl<'a> Conditionals<'a> {
    pub fn of(unit: &'a TranslationUnit) -> Self {
        Self {
            unit,
            files: unit.files.iter().map(|file| (&*file.path, file)).collect(),
            entered: unit.entered.iter().copied().collect(),
            items: OnceCell::new(),
            definitions: OnceCell::new(),
        }
    }

    pub fn is_active(&self, branch: BranchId) -> bool {
        self.entered.contains(&branch)
    }

    fn enters(&self, file: &SourceFile, branch: &Branch) -> bool {
        self.is_active(BranchId(file.key, branch.word.start))
    }

    /// The outermost inactive branches of a file, apart from code that `#if 0` comments out.
    fn inactive(&self, file: &'a SourceFile) -> impl Iterator<Item = &'a Branch> {
        let outline = file.conditionals();
        outline.branches.iter().filter(move |branch| {
            !self.enters(file, branch)
                && outline.parent(branch).is_none_or(|parent| self.enters(file, parent))
                && !outline.is_never_active(branch)
        })
    }

    /// What would make an inactive branch active: "`-DFAST`", or "`N > 4` to be true".
    fn needs(&self, file: &SourceFile, branch: &Branch) -> String {
        match file.conditionals().earlier(branch).find(|earlier| self.enters(file, earlier)) {
            Some(taken) => taken.requirement(false),
            None => branch.requirement(true),
        }
    }

    /// A name in the item at `span` that only an inactive branch defines as a macro, and what that branch needs.
    pub fn hidden_macro(&self, span: &Span) -> Option<(Symbol, String)> {
        let (file, offset) = self.locate(span)?;
        let tokens = self.item_at(file, offset)?;
        tokens.iter().filter(|token| token.kind == Kind::Identifier).find_map(|token| {
            self.definitions().get(&token.text)?.iter().find_map(|&(outline, definition)| {
                let file = self
                    .unit
                    .files
                    .iter()
                    .find(|file| std::ptr::eq(file.conditionals(), outline))?;
                let branch =
                    self.inactive(file).find(|branch| branch.body.contains(&definition.offset))?;
                Some((token.text, self.needs(file, branch)))
            })
        })
    }

    fn locate(&self, span: &Span) -> Option<(&'a SourceFile, u32)> {
        let file = self.files.get(&*span.file)?;
        Some((file, file.offset(span.start)?))
    }

    /// The tokens of the item that spans an offset.
    fn item_at(&self, file: &SourceFile, offset: u32) -> Option<&'a [Token]> {
        let start = |item: &Item| item.all_tokens()[0].start;
        let items = self.items.get_or_init(|| {
            let mut items: FxHashMap<Symbol, Vec<&Item>> = FxHashMap::default();
            for item in &self.unit.items {
                if let Some(file) = item.file() {
                    items.entry(file.key).or_default().push(item);
                }
            }
            items.values_mut().for_each(|items| items.sort_by_key(|item| start(item)));
            items
        });
        let items = items.get(&file.key)?;
        let before = items[..items.partition_point(|item| start(item) <= offset)].last()?;
        Some(before.all_tokens()).filter(|tokens| extent(tokens).contains(&offset))
    }

    fn definitions(&self) -> &FxHashMap<Symbol, Vec<(&'a Outline, &'a Definition)>> {
        self.definitions.get_or_init(|| {
            let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for outline in self.unit.files.iter().map(|file| file.conditionals()) {
                for definition in &outline.definitions {
                    all.entry(definition.name).or_default().push((outline, definition));
                }
            }
            all
        })
    }
}

fn extent(tokens: &[Token]) -> Range<u32> {
    tokens.first().zip(tokens.last()).map_or(0..0, |(first, last)| first.start..last.end)
}
