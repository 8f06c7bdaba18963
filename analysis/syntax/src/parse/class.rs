//! Classes and enumerations.

use super::mask::Fragment;
use super::{Converter, Node, token_range};
use crate::ast::{Class, DeclarationKind, Enum, Path, TokenRange, TypeExpr, TypeKind};
use crate::token::Kind;

impl Converter<'_> {
    /// The definition or forward declaration that a class or enumeration specifier makes.
    pub(super) fn type_declaration(&mut self, node: Node) -> Option<DeclarationKind> {
        Some(match self.kind(node.start()) {
            Kind::Enum => DeclarationKind::Enum(Box::new(self.enumeration(node)?)),
            _ => DeclarationKind::Class(Box::new(self.class(node))),
        })
    }

    pub(super) fn unnamed_type(&mut self, node: Node) -> Option<TypeKind> {
        Some(match self.kind(node.start()) {
            Kind::Enum => TypeKind::Enum(Box::new(self.enumeration(node)?)),
            _ => TypeKind::Class(Box::new(self.class(node))),
        })
    }

    fn type_name(&mut self, node: Node) -> Option<Path> {
        self.path(node.field("name")?.tokens())
    }

    fn class(&mut self, node: Node) -> Class {
        let body = node.field("body");
        let head_end = node.field("name").or(body).map_or(node.end(), Node::start);
        let mut decorations = self.decorations(node.start()..head_end);
        if body.is_some() {
            self.decorate(node.end()..node.masked_end(), &mut decorations);
        }
        let bases = node.child_of_kind("base_class_clause").into_iter().flat_map(Node::children);
        Class {
            is_union: self.outline.is(node.start(), "union"),
            name: self.type_name(node),
            attributes: decorations.attributes,
            bases: bases.map(|base| self.base_class(base)).collect(),
            members: body.map(|body| {
                let members = self.body(body.start());
                self.declarations(Fragment::Members, members)
            }),
            hidden: body
                .map_or_else(Vec::new, |body| self.hidden_parts(node.start(), body.start())),
            range: token_range(node.tokens()),
        }
    }

    fn hidden_parts(&self, key: usize, open: usize) -> Vec<TokenRange> {
        let (outline, inside) = (self.outline, self.outline.inside(open));
        let is_label =
            |&at: &usize| (self.kind(at), self.kind(at + 1)) == (Kind::Access, Kind::Colon);
        let (mut parts, mut start) = (Vec::new(), outline.is(key, "class").then_some(inside.start));
        for label in outline.top_level(inside.clone()).filter(is_label) {
            parts.extend(start.map(|start| token_range(start..label)));
            start = (!outline.is(label, "public")).then_some(label);
        }
        parts.extend(start.map(|start| token_range(start..inside.end)));
        parts
    }

    fn base_class(&mut self, node: Node) -> TypeExpr {
        let base = self.simple_type(node.tokens());
        if self.kind(node.end()) != Kind::Ellipsis {
            return base;
        }
        TypeExpr::new(TypeKind::Pack(Box::new(base)), token_range(node.start()..node.end() + 1))
    }

    fn enumeration(&mut self, node: Node) -> Option<Enum> {
        let head = node.start()..node.field("body").map_or(node.end(), Node::start);
        let underlying = self
            .outline
            .find(head.clone(), Kind::Colon)
            .map(|colon| self.type_in(colon + 1..head.end));
        let body = node.field("body").map(|body| self.body(body.start())).unwrap_or_default();
        let mut enumerators = Vec::new();
        for part in self.outline.split_commas(body) {
            let value = self
                .outline
                .find(part.clone(), Kind::Assign)
                .map(|assign| self.expression_in(assign + 1..part.end));
            enumerators.push((self.identifier(part.start)?, value));
        }
        Some(Enum {
            name: self.type_name(node),
            is_scoped: self.kind(node.start() + 1) == Kind::ClassKey,
            underlying,
            enumerators,
            range: token_range(node.tokens()),
        })
    }
}
