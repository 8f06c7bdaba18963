//! Type specifiers, and the declarators that are folded into them.

use std::ops::Range;

use super::mask::Fragment;
use super::{Converter, Node, contents, token_range};
use crate::ast::{Builtin, ParameterDeclaration, Qualifiers, Signature, TypeExpr, TypeKind};
use crate::token::{Kind, Token};

/// A declarator, folded.
pub(super) struct Declared<'n> {
    pub ty: TypeExpr,
    /// The name or the structured binding, if there is one.
    pub name: Option<Node<'n>>,
    /// The parameter list that directly follows the name.
    pub parameters: Option<Node<'n>>,
}

impl Converter<'_> {
    /// The type that all of `tokens` spell.
    pub(super) fn type_in(&mut self, tokens: Range<usize>) -> TypeExpr {
        let ty = self.node(tokens.clone(), |this| {
            let start = this.outline.skip_decorations(tokens.start);
            let simple = this
                .specifier_end(tokens.start)
                .filter(|&(end, _)| this.outline.skip_decorations(end) >= tokens.end);
            if let Some((end, _)) = simple {
                return Some(TypeExpr {
                    qualifiers: this.qualifiers(tokens.clone()),
                    ..this.simple_type(start..end)
                });
            }
            let tree = this.parse(Fragment::Type, tokens.clone())?;
            this.type_descriptor(contents(&tree, Fragment::Type)?)
        });
        ty.unwrap_or_else(|| TypeExpr::new(TypeKind::Error, token_range(tokens)))
    }

    pub(super) fn type_descriptor(&mut self, node: Node) -> Option<TypeExpr> {
        let base = self.base_type(node.field("type")?);
        Some(self.fold(node.field("declarator"), base)?.ty)
    }

    /// A type specifier with the qualifiers around it.
    pub(super) fn base_type(&mut self, node: Node) -> TypeExpr {
        let qualifiers = self.qualifiers(node.masked_start()..node.masked_end());
        let range = token_range(node.tokens());
        let kind = match self.kind(node.start()) {
            Kind::ClassKey | Kind::Enum => match node.field("name") {
                Some(name) => Some(self.simple_type(name.tokens()).kind),
                None => self.node(node.tokens(), |this| this.unnamed_type(node)),
            },
            _ => Some(self.simple_type(node.tokens()).kind),
        };
        TypeExpr { kind: kind.unwrap_or(TypeKind::Error), qualifiers, range }
    }

    /// The type of one piece of a skeleton: keywords, a path or a `decltype`.
    pub(super) fn simple_type(&mut self, tokens: Range<usize>) -> TypeExpr {
        let start = tokens.start;
        let kind = match self.kind(start) {
            Kind::Builtin => Some(TypeKind::Builtin(builtin(&self.tokens[tokens.clone()]))),
            Kind::Auto => Some(TypeKind::Auto),
            Kind::Decltype if self.kind(start + 2) == Kind::Auto => Some(TypeKind::DecltypeAuto),
            Kind::Decltype if self.outline.after(start + 1) == tokens.end => Some(
                TypeKind::Decltype(Box::new(self.expression_in(self.outline.inside(start + 1)))),
            ),
            Kind::ClassKey | Kind::Enum => self.path(start + 1..tokens.end).map(TypeKind::Named),
            _ => self.path(tokens.clone()).map(TypeKind::Named),
        };
        let kind = kind.unwrap_or_else(|| {
            self.report_unparsed(tokens.clone());
            TypeKind::Error
        });
        TypeExpr::new(kind, token_range(tokens))
    }

    /// Applies a declarator to `ty`, from the outside in.
    pub(super) fn fold<'n>(
        &mut self,
        declarator: Option<Node<'n>>,
        ty: TypeExpr,
    ) -> Option<Declared<'n>> {
        let depth = self.depth;
        let declared = self.fold_levels(declarator, ty);
        self.depth = depth;
        declared
    }

    fn fold_levels<'n>(
        &mut self,
        mut declarator: Option<Node<'n>>,
        mut ty: TypeExpr,
    ) -> Option<Declared<'n>> {
        let mut parameters = None;
        while let Some(node) = declarator {
            if self.is_too_deep(node.tokens()) {
                return None;
            }
            self.depth += 1;
            let (start, mut qualifiers) = (node.start(), Qualifiers::default());
            declarator = node.field("declarator");
            let kind = match node.kind().trim_start_matches("abstract_") {
                "parenthesized_declarator" => {
                    declarator = node.first_child();
                    continue;
                }
                "pointer_declarator" => {
                    qualifiers =
                        self.qualifiers(start..declarator.map_or(node.masked_end(), Node::start));
                    match self.kind(start) {
                        Kind::Star => TypeKind::Pointer(Box::new(ty)),
                        _ => TypeKind::MemberPointer(self.path_at(start)?, Box::new(ty)),
                    }
                }
                "reference_declarator" => {
                    declarator = node.first_child();
                    qualifiers =
                        self.qualifiers(start..declarator.map_or(node.masked_end(), Node::start));
                    match self.kind(start) {
                        Kind::And => TypeKind::RvalueReference(Box::new(ty)),
                        _ => TypeKind::Reference(Box::new(ty)),
                    }
                }
                "array_declarator" => TypeKind::Array(
                    Box::new(ty),
                    node.field("size").map(|size| Box::new(self.expression(size))),
                ),
                "function_declarator" => TypeKind::Function(Box::new(self.signature(node, ty)?)),
                // The skeleton makes up a name before the `=` or `:` of some unnamed things.
                _ => {
                    let name = Some(node)
                        .filter(|_| !matches!(self.kind(start), Kind::Assign | Kind::Colon));
                    return Some(Declared { ty, name, parameters });
                }
            };
            parameters = node.field("parameters");
            ty = TypeExpr { kind, qualifiers, range: token_range(node.tokens()) };
        }
        Some(Declared { ty, name: None, parameters })
    }

    /// The signature in a function's or a lambda's declarator.
    pub(super) fn signature(&mut self, node: Node, result: TypeExpr) -> Option<Signature> {
        let mut signature = Signature::without_parameters(result);
        if let Some(trailing) = node.child_of_kind("trailing_return_type") {
            signature.result = self.type_descriptor(trailing.first_child()?)?;
        }
        let Some(list) = node.field("parameters") else { return Some(signature) };
        if list.tokens().len() != 3 || !self.outline.is(list.start() + 1, "void") {
            signature.parameters =
                list.children().map(|child| self.parameter(child)).collect::<Option<_>>()?;
        }
        signature.is_variadic = self.kind(list.end() - 2) == Kind::Ellipsis
            && matches!(self.kind(list.end() - 3), Kind::Comma | Kind::OpenParen);
        signature.qualifiers = self.qualifiers(list.end()..list.masked_end());
        let after = self.kind(self.outline.skip_decorations(list.end()));
        signature.takes_rvalue =
            matches!(after, Kind::Ampersand | Kind::And).then_some(after == Kind::And);
        Some(signature)
    }

    pub(super) fn parameter(&mut self, node: Node) -> Option<ParameterDeclaration> {
        let tokens = node.masked_start()..node.masked_end();
        let default = node.field("default_value");
        let head = tokens.start..default.map_or(tokens.end, Node::start);
        let specifier = node.field("type")?;
        let base = self.base_type(specifier);
        let first = self.outline.skip_decorations(tokens.start);
        let is_constrained =
            self.kind(specifier.start()) == Kind::Auto && first < specifier.start();
        let declared = self.fold(node.field("declarator"), base)?;
        let is_grid_constant = head.clone().any(|at| self.outline.is(at, "__grid_constant__"));
        Some(ParameterDeclaration {
            name: declared.name.and_then(|name| self.identifier(name.start())),
            ty: declared.ty,
            is_pack: self.outline.find(head, Kind::Ellipsis).is_some(),
            is_grid_constant,
            concept: if is_constrained { self.path_at(first) } else { None },
            default: default.map(|default| self.expression(default)),
            range: token_range(tokens),
        })
    }
}

fn builtin(words: &[Token]) -> Builtin {
    let count = |word: &str| words.iter().filter(|token| token.text == word).count();
    let has = |word: &str| count(word) > 0;
    let by_sign = |signed, unsigned| if has("unsigned") { unsigned } else { signed };
    match count("long") {
        _ if has("void") => Builtin::Void,
        _ if has("bool") => Builtin::Bool,
        _ if has("float") => Builtin::Float,
        0 if has("double") => Builtin::Double,
        _ if has("double") => Builtin::LongDouble,
        _ if has("char") && has("signed") => Builtin::SignedChar,
        _ if has("char") => by_sign(Builtin::Char, Builtin::UnsignedChar),
        _ if has("short") => by_sign(Builtin::Short, Builtin::UnsignedShort),
        _ if has("char16_t") => Builtin::UnsignedShort,
        _ if has("char32_t") => Builtin::UnsignedInt,
        _ if has("__int128") => by_sign(Builtin::Int128, Builtin::UnsignedInt128),
        0 if !has("__int64") => by_sign(Builtin::Int, Builtin::UnsignedInt),
        1 => by_sign(Builtin::Long, Builtin::UnsignedLong),
        _ => by_sign(Builtin::LongLong, Builtin::UnsignedLongLong),
    }
}
