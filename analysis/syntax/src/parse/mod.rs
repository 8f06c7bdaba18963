//! From an item's tokens to its syntax tree.
//!
//! [`outline`] pairs the brackets, [`mask`] writes a skeleton of the tokens, tree-sitter parses that,
//! and the other modules convert its nodes. Each statement is a fragment that is parsed on its
//! own, without the bodies in it. So an error costs one statement, and most skeletons repeat.

mod assembly;
mod class;
mod declaration;
mod declarator;
mod decoration;
mod expression;
mod mask;
mod operand;
mod outline;
mod requirements;
mod statement;
mod template;
mod tree;

use std::ops::Range;
use std::sync::Arc;

use mask::{Fragment, Skeleton};
use outline::Outline;
use rustc_hash::FxHashMap;
pub(crate) use tree::forget_trees;
use tree::{Node, Tree};

use crate::ast::{Ast, Identifier, SyntaxError, TemplateArgument, TokenRange};
use crate::items::statement_end;
use crate::lexer::Lexer;
use crate::limits;
use crate::token::{Kind, Token, spell};

pub(crate) fn item(tokens: &[Token]) -> Ast {
    let outline = Outline::new(tokens);
    let mut converter = Converter::new(&outline);
    let declarations = converter.declarations(Fragment::Item, 0..tokens.len());
    Ast { declarations, errors: converter.errors }
}

/// Parses `<float, 128>`.
pub fn parse_template_arguments(text: &str) -> Result<Vec<TemplateArgument>, String> {
    let tokens: Vec<Token> = Lexer::new(&format!("template {text}")).collect();
    let outline = Outline::new(&tokens);
    if outline.kind(1) != Kind::Less || outline.closer(1) != Some(tokens.len() - 1) {
        return Err(format!("`{text}` is not a list of template arguments"));
    }
    let mut converter = Converter::new(&outline);
    let arguments = converter.template_arguments(1);
    converter.errors.pop().map_or_else(|| Ok(arguments.to_vec()), |error| Err(error.message))
}

/// Converts the fragments of one item.
struct Converter<'a> {
    outline: &'a Outline<'a>,
    tokens: &'a [Token],
    errors: Vec<SyntaxError>,
    /// The depth of the tree that is being built.
    depth: usize,
    /// How often the unnamed classes around this point are repeated, once for each declarator.
    copies: usize,
    /// Template arguments by their `<`, since both readings of an ambiguous argument ask for them.
    template_arguments: FxHashMap<usize, Arc<[TemplateArgument]>>,
}

fn token_range(tokens: Range<usize>) -> TokenRange {
    TokenRange { start: tokens.start as u32, end: tokens.end as u32 }
}

impl<'a> Converter<'a> {
    fn new(outline: &'a Outline<'a>) -> Self {
        Self {
            outline,
            tokens: outline.tokens,
            errors: Vec::new(),
            depth: 0,
            copies: 1,
            template_arguments: FxHashMap::default(),
        }
    }

    fn kind(&self, index: usize) -> Kind {
        self.outline.kind(index)
    }

    fn identifier(&self, index: usize) -> Option<Identifier> {
        let token = self.tokens.get(index).filter(|token| token.kind == Kind::Identifier)?;
        Some(Identifier { name: token.text, range: token_range(index..index + 1) })
    }

    fn parse(&self, fragment: Fragment, tokens: Range<usize>) -> Option<Tree> {
        Tree::parse(Skeleton::new(self.outline, fragment, tokens))
    }

    /// Converts one node of the tree. `None` means that an error was recorded: that the tokens were
    /// not understood, or that they lie too deep.
    fn node<T>(
        &mut self,
        tokens: Range<usize>,
        convert: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        if self.is_too_deep(tokens.clone()) {
            return None;
        }
        let errors = self.errors.len();
        self.depth += 1;
        let result = convert(self);
        self.depth -= 1;
        if result.is_none() && self.errors.len() == errors {
            self.report_unparsed(tokens);
        }
        result
    }

    /// Whether the tree may get no deeper, which is then reported.
    fn is_too_deep(&mut self, tokens: Range<usize>) -> bool {
        let is_too_deep = self.depth >= limits::NESTING;
        if is_too_deep {
            let message = format!("the code nests more than {} deep", limits::NESTING);
            self.errors.push(SyntaxError { range: token_range(tokens), message, is_too_deep });
        }
        is_too_deep
    }

    /// Runs `convert`, and says whether it was free of errors instead of reporting them.
    fn attempt<T>(&mut self, convert: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before = self.errors.len();
        let result = convert(self);
        let is_sound = self.errors.len() == before;
        self.errors.truncate(before);
        (result, is_sound)
    }

    fn report(&mut self, tokens: Range<usize>, message: String) {
        self.errors.push(SyntaxError { range: token_range(tokens), message, is_too_deep: false });
    }

    fn report_unparsed(&mut self, tokens: Range<usize>) {
        const SHOWN_TOKENS: usize = 10;
        const SHOWN_CHARACTERS: usize = 80;
        let end = tokens.end.min(tokens.start + SHOWN_TOKENS);
        let shown = self.tokens.get(tokens.start..end).unwrap_or_default();
        let more = if tokens.len() > SHOWN_TOKENS { " ..." } else { "" };
        let text: String = spell(shown).chars().take(SHOWN_CHARACTERS).collect();
        self.report(tokens, format!("cannot parse `{text}{more}`"));
    }

    /// The tokens between the braces at `open`.
    fn body(&mut self, open: usize) -> Range<usize> {
        let inside = self.outline.inside(open);
        if inside.end >= self.tokens.len() {
            self.report(open..open + 1, "this `{` is never closed".into());
        }
        inside
    }

    /// Converts a run of statements or declarations. `failed` makes the stand-in for one that does not parse.
    fn sequence<T>(
        &mut self,
        fragment: Fragment,
        tokens: Range<usize>,
        convert: impl Fn(&mut Self, Node, &mut Vec<T>),
        failed: impl Fn(TokenRange) -> T,
    ) -> Vec<T> {
        let (mut parts, mut start) = (Vec::new(), tokens.start);
        while start < tokens.end {
            let end = statement_end(&self.tokens[..tokens.end], start);
            parts.push((start..end, self.parse(fragment, start..end)));
            start = end;
        }
        // An error may only mean that a statement was cut in the wrong place.
        if parts.len() > 1
            && parts.iter().any(|(_, tree)| tree.is_none())
            && let Some(whole) = self.parse(fragment, tokens.clone())
        {
            parts = vec![(tokens, Some(whole))];
        }
        let mut output = Vec::with_capacity(parts.len());
        for (part, tree) in parts {
            if let Some(holder) = tree.as_ref().and_then(|tree| contents(tree, fragment)) {
                holder.children().for_each(|node| convert(self, node, &mut output));
            } else {
                self.report_unparsed(part.clone());
                output.push(failed(token_range(part)));
            }
        }
        output
    }
}

/// The node that a fragment's own tokens became, or that holds them if they are a sequence.
fn contents(tree: &Tree, fragment: Fragment) -> Option<Node<'_>> {
    let root = tree.root();
    let wrapper = || root.first_child().filter(|wrapper| wrapper.end() >= root.end());
    match fragment {
        Fragment::Item => Some(root),
        Fragment::Statements => wrapper(),
        Fragment::Members => wrapper()?.field("body"),
        Fragment::Expression => wrapper()?.first_child(),
        Fragment::Type => wrapper()?.field("type"),
        Fragment::Parameter => wrapper()?.field("declarator")?.field("parameters")?.first_child(),
    }
}
