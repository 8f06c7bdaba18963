//! Reading back what was masked: specifiers, qualifiers and attributes.

use std::ops::Range;

use super::{Converter, token_range};
use crate::Symbol;
use crate::ast::{Attribute, AttributeKind, Qualifiers, Specifiers};
use crate::items::specifier;
use crate::token::Kind;

#[derive(Clone, Default)]
pub(super) struct Decorations {
    pub specifiers: Specifiers,
    pub attributes: Vec<Attribute>,
    pub is_typedef: bool,
    pub is_friend: bool,
    /// The index of each `template` keyword.
    pub templates: Vec<usize>,
}

impl Converter<'_> {
    /// The qualifiers that stand directly in `tokens`.
    pub(super) fn qualifiers(&self, tokens: Range<usize>) -> Qualifiers {
        let mut qualifiers = Qualifiers::default();
        for token in self.outline.top_level(tokens).filter_map(|index| self.tokens.get(index)) {
            match token.kind {
                Kind::Qualifier if token.text == "const" => qualifiers.is_const = true,
                Kind::Qualifier => qualifiers.is_volatile = true,
                Kind::Restrict => qualifiers.is_restrict = true,
                _ => {}
            }
        }
        qualifiers
    }

    /// Adds the decorations that stand directly in `tokens`.
    pub(super) fn decorate(&mut self, tokens: Range<usize>, decorations: &mut Decorations) {
        let mut constraint_end = 0;
        for index in self.outline.top_level(tokens) {
            match (self.kind(index), self.kind(index + 1)) {
                (Kind::Specifier | Kind::Global, _) => {
                    decorations.specifiers |= specifier(self.tokens[index].text)
                }
                (Kind::Requires, _) if index >= constraint_end => {
                    constraint_end = self.outline.constraint_end(index + 1);
                    let tokens = index + 1..constraint_end;
                    let (condition, _) = self.attempt(|this| this.expression_in(tokens.clone()));
                    let kind = AttributeKind::Requires(condition);
                    decorations.attributes.push(Attribute { kind, range: token_range(tokens) });
                }
                (Kind::Typedef, _) => decorations.is_typedef = true,
                (Kind::Friend, _) => decorations.is_friend = true,
                (Kind::Template, _) if self.kind(index.wrapping_sub(1)) != Kind::Scope => {
                    decorations.templates.push(index)
                }
                (Kind::Attribute, Kind::OpenParen) => self.keyword_attribute(index, decorations),
                (Kind::Attribute, _) if self.outline.is(index, "noexcept") => {
                    let range = token_range(index..index + 1);
                    decorations
                        .attributes
                        .push(Attribute { kind: AttributeKind::Noexcept(None), range });
                }
                // Without its header, `SOME_ALIGN(16)` still says what it does.
                (Kind::Identifier, Kind::OpenParen)
                    if self.kind(index + 2) == Kind::Number
                        && self.tokens[index].text.contains("ALIGN") =>
                {
                    let bytes = self.template_argument(self.outline.inside(index + 1));
                    let range = token_range(index..self.outline.after(index + 1));
                    decorations
                        .attributes
                        .push(Attribute { kind: AttributeKind::Align(bytes), range });
                }
                (Kind::OpenBracket, Kind::OpenBracket) => {
                    self.attribute_list(index + 1, decorations)
                }
                _ => {}
            }
        }
    }

    pub(super) fn decorations(&mut self, tokens: Range<usize>) -> Decorations {
        let mut decorations = Decorations::default();
        self.decorate(tokens, &mut decorations);
        decorations
    }

    fn keyword_attribute(&mut self, keyword: usize, decorations: &mut Decorations) {
        match self.tokens[keyword].text.as_str() {
            "noexcept" => {
                let end = self.outline.after(keyword + 1);
                let (condition, _) = self.attempt(|this| this.expression_in(keyword + 2..end - 1));
                let kind = AttributeKind::Noexcept(Some(condition));
                decorations.attributes.push(Attribute { kind, range: token_range(keyword..end) });
            }
            "__attribute__" | "__attribute" => self.attribute_list(keyword + 2, decorations),
            "__declspec" => self.attribute_list(keyword + 1, decorations),
            _ => self.attribute(keyword, decorations),
        }
    }

    fn attribute_list(&mut self, open: usize, decorations: &mut Decorations) {
        for part in self.outline.split_commas(self.outline.inside(open)) {
            let has_namespace = self.kind(part.start + 1) == Kind::Scope;
            let name = part.start + if has_namespace { 2 } else { 0 };
            if name < part.end {
                self.attribute(name, decorations);
            }
        }
    }

    /// Adds the attribute whose name is at `index`. Odd arguments of one that means nothing to us are no error.
    fn attribute(&mut self, index: usize, decorations: &mut Decorations) {
        let has_arguments = self.kind(index + 1) == Kind::OpenParen;
        let inside = if has_arguments { self.outline.inside(index + 1) } else { index..index };
        let range = token_range(index..inside.end + 1);
        let kind = match self.tokens[index].text.as_str().trim_matches('_') {
            "align" | "aligned" | "alignas" | "builtin_align" if !inside.is_empty() => {
                AttributeKind::Align(self.template_argument(inside))
            }
            "packed" => AttributeKind::Packed,
            "launch_bounds" => AttributeKind::LaunchBounds(self.expressions(inside)),
            "cluster_dims" => AttributeKind::ClusterDims(self.expressions(inside)),
            "block_size" => {
                let mut shapes = Vec::new();
                for shape in self.outline.split_commas(inside) {
                    if self.kind(shape.start) == Kind::OpenParen {
                        shapes.push(self.expressions(self.outline.inside(shape.start)));
                    }
                }
                AttributeKind::BlockSize(shapes)
            }
            "maxnreg" => AttributeKind::MaxRegisters(self.expression_in(inside)),
            name @ ("device" | "host" | "shared" | "constant") => {
                decorations.specifiers |= specifier(Symbol::new(&format!("__{name}__")));
                return;
            }
            name => {
                let (arguments, _) = self.attempt(|this| this.expressions(inside));
                AttributeKind::Other(Symbol::new(name), arguments)
            }
        };
        decorations.attributes.push(Attribute { kind, range });
    }
}
