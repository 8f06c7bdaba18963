//! How an item differs from the one that stood in its place before an edit.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Item, PARSES};
use crate::ast::{self, DeclarationKind, FunctionBody, FunctionKind, TemplateParameter};
use crate::token::Token;

/// Each kind includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Nothing,
    /// It means the same, but [`Item::site`] may give other places.
    Place,
    /// It defines one plain function, of which only what is between the braces differs.
    Body,
    Declaration,
}

/// All of a function's definition but its body.
#[derive(PartialEq)]
struct Head<'a> {
    templates: Vec<&'a [TemplateParameter]>,
    name: &'a ast::Path,
    signature: &'a ast::Signature,
    specifiers: ast::Specifiers,
    attributes: &'a [ast::Attribute],
    tokens: usize,
}

/// Lets go of the syntax trees that an edit has replaced, so that typing does not fill the cache.
pub fn forget_replaced(old: &[Item], new: &[Item]) {
    let is_same = |(old, new): &(&Item, &Item)| Arc::ptr_eq(&old.0, &new.0);
    let shared = old.iter().zip(new).take_while(is_same).count();
    if shared == old.len() {
        return;
    }
    let kept: FxHashSet<u128> = new[shared..].iter().map(Item::fingerprint).collect();
    let replaced = old[shared..].iter().map(Item::fingerprint).filter(|it| !kept.contains(it));
    replaced.for_each(|fingerprint| PARSES.remove(&fingerprint));
}

/// Lets go of all the syntax trees that the process keeps.
pub fn forget_parses() {
    PARSES.clear();
    crate::parse::forget_trees();
}

impl Item {
    pub fn change_from(&self, old: &Self) -> Change {
        if Arc::ptr_eq(&self.0, &old.0) {
            return Change::Nothing;
        }
        if self.0.scope != old.0.scope || self.0.files.get(1..) != old.0.files.get(1..) {
            return Change::Declaration;
        }
        let length = self.0.tokens.len();
        if length == old.0.tokens.len() && self.starts_like(old, length) {
            return if self.lies_like(old) { Change::Nothing } else { Change::Place };
        }
        let keeps_head = self.declares() == old.declares()
            && self.has_launch() == old.has_launch()
            && self.head().is_some_and(|head| {
                old.head().as_ref() == Some(&head) && self.starts_like(old, head.tokens)
            });
        if keeps_head { Change::Body } else { Change::Declaration }
    }

    /// Whether the first tokens are the same, and come from the same text.
    fn starts_like(&self, old: &Self, count: usize) -> bool {
        let (ours, theirs) = (&self.0.tokens[..count], &old.0.tokens[..count]);
        let Some(((file, bytes), (old_file, old_bytes))) =
            self.extent(ours).zip(old.extent(theirs))
        else {
            return false;
        };
        let outline = |token: &Token, start: u32| {
            let start = if token.file == ours[0].file { start } else { 0 };
            let bytes = [token.start, token.end].map(|offset| offset.wrapping_sub(start));
            (token.text, token.kind, token.flags, token.file, bytes)
        };
        let is_alike = |(a, b)| outline(a, bytes.start) == outline(b, old_bytes.start);
        ours.iter().zip(theirs).all(is_alike)
            && file.text[bytes.start as usize..bytes.end as usize]
                == old_file.text[old_bytes.start as usize..old_bytes.end as usize]
    }

    /// Whether equal items start at the same place, and so do the macros that they use.
    fn lies_like(&self, old: &Self) -> bool {
        let start =
            |item: &Self| item.file().map(|file| (file.key, file.position(item.0.tokens[0].start)));
        let mut pairs = self.0.tokens.iter().zip(&old.0.tokens);
        start(self) == start(old) && pairs.all(|(a, b)| a.spelling == b.spelling)
    }

    fn head(&self) -> Option<Head<'_>> {
        let [declaration] = &self.ast().declarations[..] else { return None };
        let (mut kind, mut templates) = (&declaration.kind, Vec::new());
        while let DeclarationKind::Template(parameters, inner) = kind {
            templates.push(&parameters[..]);
            kind = &inner.kind;
        }
        let DeclarationKind::Function(function) = kind else { return None };
        let FunctionBody::Block(body) = &function.body else { return None };
        // Whether a constructor or destructor is empty decides whether it is called at all.
        (function.kind == FunctionKind::Ordinary).then(|| Head {
            templates,
            name: &function.name,
            signature: &function.signature,
            specifiers: function.specifiers,
            attributes: &function.attributes,
            tokens: body.range.start as usize,
        })
    }
}
