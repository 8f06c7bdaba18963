//! The code that inactive branches take out of a function.

use std::collections::BTreeSet;

use gpulint_hardware::CudaArch;
use gpulint_ir::Span;

use super::{BranchId, Conditionals, extent};
use crate::SourceFile;
use crate::token::{Kind, Token, after_group, kind_at};

/// Calls that only report.
const REPORTING: [&str; 6] = ["printf", "assert", "abort", "__trap", "__brkpt", "__assert_fail"];

/// An inactive branch that does more than report.
#[derive(Clone, Debug, PartialEq)]
pub struct InactiveCode {
    pub branch: BranchId,
    /// Its directive.
    pub span: Span,
    /// What would make it active, as the object of "needs".
    pub needs: String,
    pub has_subscript: bool,
    /// It is more than twice as long as all that the function has left, and nothing that indexes
    /// memory stands in for it.
    pub is_most_of_function: bool,
    /// The architectures that the conditions around and in it test for.
    pub architectures: BTreeSet<CudaArch>,
}

impl<'a> Conditionals<'a> {
    /// `function` is the name in a function's definition.
    pub fn inactive_code(&self, function: &Span) -> Vec<InactiveCode> {
        let Some((file, offset)) = self.locate(function) else { return Vec::new() };
        let mut inactive = self.inactive(file).filter(|it| it.word.start > offset).peekable();
        let Some(body) = inactive.peek().and_then(|_| self.body_after(file, offset)) else {
            return Vec::new();
        };
        let (outline, bytes) = (file.conditionals(), extent(body));
        let left = || {
            let skipped: Vec<_> = self.inactive(file).map(|branch| &branch.body).collect();
            let mut tokens = outline.tokens(&file.text, &bytes);
            tokens.retain(|token| !skipped.iter().any(|body| body.contains(&token.start)));
            tokens.len()
        };
        let (inside, mut known_left) =
            (inactive.filter(|branch| bytes.contains(&branch.word.start)), None);
        let code = inside.filter_map(|branch| {
            let tokens = outline.tokens(&file.text, &branch.body);
            let nested = outline.within(&branch.body).iter().chain([branch]);
            let has_fallback = || {
                let mut siblings = outline.within(&bytes).iter();
                let active =
                    siblings.find(|it| self.enters(file, it) && outline.are_siblings(it, branch));
                active.is_some_and(|it| has_subscript(&outline.tokens(&file.text, &it.body)))
            };
            does_work(&tokens).then(|| InactiveCode {
                branch: BranchId(file.key, branch.word.start),
                span: file.span(branch.word.start..branch.body.start),
                needs: self.needs(file, branch),
                has_subscript: has_subscript(&tokens),
                is_most_of_function: tokens.len() > 2 * *known_left.get_or_insert_with(left)
                    && !has_fallback(),
                architectures: nested
                    .flat_map(|branch| self.architectures_deciding(file, branch.body.start))
                    .collect(),
            })
        });
        code.collect()
    }

    /// The tokens from `{` to `}` of the function whose name is at an offset.
    pub(super) fn body_after(&self, file: &SourceFile, name: u32) -> Option<&'a [Token]> {
        let tokens = self.item_at(file, name)?;
        let mut index = tokens.iter().position(|token| token.start >= name)?;
        while tokens.get(index)?.kind != Kind::OpenBrace {
            index = if tokens[index].kind.opens() { after_group(tokens, index) } else { index + 1 };
        }
        let body = &tokens[index..after_group(tokens, index)];
        let is_in_one_file = body[0].file == 0 && body[body.len() - 1].file == 0;
        Some(body).filter(|body| is_in_one_file && !extent(body).is_empty())
    }
}

fn has_subscript(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.kind == Kind::OpenBracket)
}

/// Whether it assigns or calls, outside the arguments of calls that only report.
fn does_work(tokens: &[Token]) -> bool {
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        index += 1;
        match (token.kind, kind_at(tokens, index)) {
            (_, Kind::OpenParen)
                if token.kind == Kind::StaticAssert || REPORTING.contains(&token.text.as_str()) =>
            {
                index = after_group(tokens, index)
            }
            (Kind::Assign | Kind::CompoundAssign | Kind::Step | Kind::Asm, _)
            | (Kind::Identifier | Kind::Greater, Kind::OpenParen) => return true,
            _ => {}
        }
    }
    false
}
