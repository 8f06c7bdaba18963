//! Classes and enumerations.

use super::mask::Fragment;
use super::{Converter, Node, token_range};
use crate::ast::{Class, DeclarationKind, Enum, Path, TypeExpr, TypeKind};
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
            range: token_range(node.tokens()),
        }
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
