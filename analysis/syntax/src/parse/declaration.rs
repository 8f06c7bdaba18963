//! Declarations of variables, functions and aliases, with the templates around them.

use std::ops::Range;

use super::declarator::Declared;
use super::decoration::Decorations;
use super::mask::Fragment;
use super::template::Shape;
use super::{Converter, Node, token_range};
use crate::ast::{
    Alias, Attribute, AttributeKind, Binding, Builtin, CONVERSION, Declaration, DeclarationKind,
    FunctionBody, FunctionDeclaration, FunctionKind, Initializer, Path, Specifiers, TypeExpr,
    TypeKind, Variable,
};
use crate::token::Kind;
use crate::{limits, name};

/// What the declarators of one declaration share.
struct Head<'n> {
    node: Node<'n>,
    fragment: Fragment,
    decorations: Decorations,
    /// `None` for a constructor, destructor or conversion.
    base: Option<TypeExpr>,
}

impl Converter<'_> {
    pub(super) fn declarations(
        &mut self,
        fragment: Fragment,
        tokens: Range<usize>,
    ) -> Vec<Declaration> {
        self.sequence(
            fragment,
            tokens,
            |this, node, output| output.extend(this.declaration(node, fragment)),
            |range| Declaration { kind: DeclarationKind::Error, range },
        )
    }

    /// Whatever one node declares.
    pub(super) fn declaration(&mut self, node: Node, fragment: Fragment) -> Vec<Declaration> {
        let mut start = node.masked_start();
        while (self.kind(start), self.kind(start + 1)) == (Kind::Access, Kind::Colon) {
            start += 2;
        }
        if self.kind(node.start()) == Kind::Semicolon {
            return Vec::new();
        }
        let range = token_range(start..node.end());
        let declarations = self.node(start..node.end(), |this| {
            let mut decorations = this.decorations(start..node.start());
            let kinds = match this.kind(node.start()) {
                Kind::Using | Kind::Namespace | Kind::StaticAssert => {
                    vec![this.keyword_declaration(node.tokens())?]
                }
                _ => this.declarators(node, fragment, &mut decorations)?,
            };
            kinds
                .into_iter()
                .map(|kind| this.wrap(Declaration { kind, range }, &decorations))
                .collect()
        });
        declarations.unwrap_or_else(|| vec![Declaration { kind: DeclarationKind::Error, range }])
    }

    /// Puts `friend` and the template headers around a declaration.
    fn wrap(
        &mut self,
        mut declaration: Declaration,
        decorations: &Decorations,
    ) -> Option<Declaration> {
        let range = declaration.range;
        if self.depth + decorations.templates.len() > limits::NESTING {
            return None;
        }
        if let DeclarationKind::Class(class) = &mut declaration.kind {
            let is_constraint = |it: &&Attribute| matches!(it.kind, AttributeKind::Requires(_));
            class.attributes.extend(decorations.attributes.iter().filter(is_constraint).cloned());
        }
        for &keyword in decorations.templates.iter().rev() {
            let inner = Box::new(declaration);
            let kind = if self.kind(keyword + 1) == Kind::Less {
                DeclarationKind::Template(self.template_parameters(keyword + 1), inner)
            } else {
                DeclarationKind::Instantiation {
                    is_extern: decorations.specifiers.has(Specifiers::EXTERN),
                    declaration: inner,
                }
            };
            declaration = Declaration { kind, range };
        }
        if decorations.is_friend {
            declaration =
                Declaration { kind: DeclarationKind::Friend(Box::new(declaration)), range };
        }
        Some(declaration)
    }

    /// `using`, a namespace alias or `static_assert`.
    fn keyword_declaration(&mut self, tokens: Range<usize>) -> Option<DeclarationKind> {
        let start = tokens.start;
        let end = self.outline.find(tokens.clone(), Kind::Semicolon).unwrap_or(tokens.end);
        let assign = self
            .outline
            .find(start..end, Kind::Assign)
            .filter(|&assign| self.kind(assign - 1) != Kind::Operator);
        Some(match (self.kind(start), self.kind(start + 1), assign) {
            (Kind::StaticAssert, ..) => {
                let condition =
                    self.outline.split_commas(self.outline.inside(start + 1)).into_iter().next()?;
                DeclarationKind::StaticAssert(self.expression_in(condition))
            }
            (Kind::Namespace, _, assign) => DeclarationKind::NamespaceAlias(
                self.identifier(start + 1)?,
                self.path_at(assign? + 1)?,
            ),
            (_, Kind::Namespace | Kind::Enum, _) => {
                DeclarationKind::UsingNamespace(self.path_at(start + 2)?)
            }
            (_, Kind::Identifier, Some(assign)) => DeclarationKind::Alias(Box::new(Alias {
                name: self.identifier(start + 1)?,
                ty: self.type_in(assign + 1..end),
                attributes: self.decorations(start..assign).attributes,
            })),
            _ => DeclarationKind::Using(self.path_at(self.outline.skip_decorations(start + 1))?),
        })
    }

    fn declarators(
        &mut self,
        node: Node,
        fragment: Fragment,
        decorations: &mut Decorations,
    ) -> Option<Vec<DeclarationKind>> {
        let declarators: Vec<_> = node.fields("declarator").collect();
        let is_bare = node.kind().ends_with("_specifier");
        let specifier = if is_bare { Some(node) } else { node.field("type") };
        // The skeleton makes up a return type from the same tokens as the name.
        let is_written = |specifier: &Node| {
            declarators.first().is_none_or(|first| first.start() != specifier.start())
        };
        let (mut kinds, mut base) = (Vec::new(), None);
        if let Some(specifier) = specifier.filter(is_written) {
            let is_class = matches!(self.kind(specifier.start()), Kind::ClassKey | Kind::Enum);
            let is_named = specifier.field("name").is_some();
            let has_body = specifier.field("body").is_some();
            if is_class
                && declarators.is_empty()
                && (is_named || self.kind(specifier.start()) == Kind::Enum)
            {
                return Some(vec![self.type_declaration(specifier)?]);
            }
            if is_class && is_named && has_body {
                kinds.push(self.type_declaration(specifier)?);
            }
            let start = if is_class { specifier.end() } else { specifier.start() };
            self.decorate(start..specifier.masked_end(), decorations);
            base = Some(self.repeated_type(specifier, declarators.len())?);
        }
        let head = Head { node, fragment, decorations: decorations.clone(), base };
        if declarators.is_empty() {
            let ty = head.base?;
            if matches!(ty.kind, TypeKind::Class(_)) {
                let anonymous = variable(Path::simple(name!(""), ty.range), ty, head.decorations);
                kinds.push(DeclarationKind::Variable(Box::new(anonymous)));
            }
            return Some(kinds);
        }
        for declarator in declarators {
            kinds.push(self.declarator(&head, declarator)?);
        }
        Some(kinds)
    }

    /// A base type that each of `count` declarators gets a copy of, unless nested copies grow too many.
    fn repeated_type(&mut self, specifier: Node, count: usize) -> Option<TypeExpr> {
        let copies = self.copies;
        if specifier.field("body").is_some() {
            self.copies *= count.max(1);
        }
        let ty = (self.copies <= limits::NESTING).then(|| self.base_type(specifier));
        self.copies = copies;
        ty
    }

    /// The declaration of a range-based `for`, whose parts are fields of the loop itself.
    pub(super) fn loop_variable(&mut self, node: Node) -> Option<Declaration> {
        let (specifier, declarator) = (node.field("type")?, node.field("declarator")?);
        let base = Some(self.base_type(specifier));
        let head = Head {
            node,
            fragment: Fragment::Statements,
            decorations: Decorations::default(),
            base,
        };
        let range = token_range(specifier.masked_start()..declarator.end());
        Some(Declaration { kind: self.declarator(&head, declarator)?, range })
    }

    fn declarator(&mut self, head: &Head, whole: Node) -> Option<DeclarationKind> {
        let node =
            if whole.kind() == "init_declarator" { whole.field("declarator")? } else { whole };
        let mut decorations = head.decorations.clone();
        self.decorate(node.start()..node.masked_end(), &mut decorations);
        let void = || {
            TypeExpr::new(TypeKind::Builtin(Builtin::Void), token_range(node.start()..node.start()))
        };
        let Declared { ty, name, parameters } =
            self.fold(Some(node), head.base.clone().unwrap_or_else(void))?;
        if decorations.is_typedef {
            let (name, attributes) = (self.identifier(name?.start())?, decorations.attributes);
            return Some(DeclarationKind::Alias(Box::new(Alias { name, ty, attributes })));
        }
        if let Some(binding) = name.filter(|name| name.kind() == "structured_binding_declarator") {
            let names = binding.tokens().filter_map(|index| self.identifier(index)).collect();
            let initializer = self.initializer_after(head, whole, node);
            return Some(DeclarationKind::Binding(Box::new(Binding { names, ty, initializer })));
        }
        let name = match name {
            Some(name) => self.path(name.tokens())?,
            None => Path::simple(name!(""), token_range(node.tokens())),
        };
        if let Some(parameters) = parameters {
            return self.function(head, name, ty, parameters, decorations);
        }
        let mut variable = variable(name, ty, decorations);
        // `concept` is no keyword before C++20, so a concept is read as a variable template.
        if matches!(&variable.ty.kind, TypeKind::Named(path) if path.last().name == "concept") {
            variable.ty.kind = TypeKind::Builtin(Builtin::Bool);
            variable.specifiers |= Specifiers::CONSTEXPR | Specifiers::CONCEPT;
        }
        variable.declarator = token_range(node.tokens());
        variable.initializer = self.initializer_after(head, whole, node);
        let colon =
            if variable.name.last().name.is_empty() { node.start() } else { node.masked_end() };
        if head.fragment == Fragment::Members && self.kind(colon) == Kind::Colon {
            let clause = head
                .node
                .children()
                .find(|child| child.kind() == "bitfield_clause" && child.start() == colon)?;
            variable.bit_width = Some(self.expression(clause.first_child()?));
        }
        Some(DeclarationKind::Variable(Box::new(variable)))
    }

    /// The initialiser after `declarator`. Members and conditions keep it beside the declarator, not with it.
    fn initializer_after(
        &mut self,
        head: &Head,
        whole: Node,
        declarator: Node,
    ) -> Option<Initializer> {
        let start = declarator.masked_end();
        match self.kind(start) {
            Kind::OpenBrace => Some(Initializer::Braces(self.list(start))),
            Kind::OpenParen => Some(Initializer::Parens(self.arguments(whole.field("value")?))),
            Kind::Assign => {
                let beside =
                    || head.node.children().find(|child| child.masked_start() == start + 1);
                Some(Initializer::Assign(self.expression(whole.field("value").or_else(beside)?)))
            }
            _ => None,
        }
    }

    fn function(
        &mut self,
        head: &Head,
        name: Path,
        ty: TypeExpr,
        parameters: Node,
        decorations: Decorations,
    ) -> Option<DeclarationKind> {
        let TypeKind::Function(mut signature) = ty.kind else { return None };
        let body = head.node.field("body").or_else(|| head.node.child_of_kind("try_statement"));
        // The grammar reads the body of `void f() {};` as an initialiser.
        let braces = || self.outline.find(parameters.end()..head.node.end(), Kind::OpenBrace);
        let body = body.map(|body| body.field("body").unwrap_or(body).start()).or_else(braces);
        let mut or_variable = None;
        let is_object = signature.result.kind != TypeKind::Builtin(Builtin::Void);
        if body.is_none()
            && is_object
            && head.fragment != Fragment::Members
            && self.could_be_arguments(parameters)
        {
            let mut variable =
                variable(name.clone(), signature.result.clone(), decorations.clone());
            let inside = self.outline.inside(parameters.start());
            if head.fragment == Fragment::Statements {
                variable.initializer = Some(Initializer::Parens(self.expressions(inside)));
                return Some(DeclarationKind::Variable(Box::new(variable)));
            }
            let (arguments, are_sound) = self.attempt(|this| this.expressions(inside));
            variable.initializer = Some(Initializer::Parens(arguments));
            or_variable = are_sound.then(|| Box::new(variable));
        }
        let kind = match name.last().name {
            last if last == CONVERSION => {
                let keyword = self
                    .outline
                    .find(name.range.start as usize..parameters.start(), Kind::Operator)?;
                signature.result = self.type_in(keyword + 1..parameters.start());
                FunctionKind::Conversion
            }
            last if last.starts_with('~') => FunctionKind::Destructor,
            _ if head.base.is_none() => FunctionKind::Constructor,
            _ => FunctionKind::Ordinary,
        };
        let list = match kind {
            FunctionKind::Constructor => head.node.child_of_kind("field_initializer_list"),
            _ => None,
        };
        let member_initializers = list.into_iter().flat_map(Node::children);
        Some(DeclarationKind::Function(Box::new(FunctionDeclaration {
            name,
            kind,
            signature: *signature,
            specifiers: decorations.specifiers,
            attributes: decorations.attributes,
            member_initializers: member_initializers
                .map(|node| self.member_initializer(node))
                .collect::<Option<_>>()?,
            body: body.map_or(FunctionBody::None, |start| self.function_body(start)),
            or_variable,
        })))
    }

    fn could_be_arguments(&self, parameters: Node) -> bool {
        let parts = self.outline.split_commas(self.outline.inside(parameters.start()));
        !parts.is_empty()
            && parts.into_iter().all(|part| {
                self.kind(part.start) != Kind::Ellipsis && self.shape(part) != Shape::Type
            })
    }

    fn member_initializer(&mut self, node: Node) -> Option<(Path, Initializer)> {
        let (name, value) = (node.first_child()?, node.children().last()?);
        Some((self.path(name.tokens())?, self.direct_initializer(value)))
    }

    /// `(a, b)` or `{a, b}`.
    pub(super) fn direct_initializer(&mut self, node: Node) -> Initializer {
        match self.kind(node.start()) {
            Kind::OpenBrace => Initializer::Braces(self.list(node.start())),
            _ => Initializer::Parens(self.arguments(node)),
        }
    }

    fn function_body(&mut self, start: usize) -> FunctionBody {
        match (self.kind(start), self.kind(start + 1)) {
            (Kind::Assign, Kind::Default) => FunctionBody::Defaulted,
            (Kind::Assign, _) => FunctionBody::Deleted,
            _ => FunctionBody::Block(self.block(start)),
        }
    }
}

fn variable(name: Path, ty: TypeExpr, decorations: Decorations) -> Variable {
    let Decorations { specifiers, attributes, .. } = decorations;
    Variable {
        declarator: name.range,
        name,
        ty,
        specifiers,
        attributes,
        initializer: None,
        bit_width: None,
    }
}
