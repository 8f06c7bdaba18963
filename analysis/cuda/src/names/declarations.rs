//! Finds the declarations of a name in a namespace or class, and makes their entity.

use gpulint_syntax::Symbol;
use gpulint_syntax::ast::{
    self, Declaration, DeclarationKind, FunctionKind, Path, Specifiers, TemplateParameter, TypeKind,
};

use super::lookup::merge;
use super::{Entity, ItemId, NamespaceId, Scope};
use crate::context::Context;
use crate::types::{ClassId, Ty};

/// What holds a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Namespace(NamespaceId),
    Class(ClassId),
    /// The functions that a class defines as friends.
    Friends(ClassId),
    Function,
}

/// A declaration with its `template` heads taken off.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub scope: Scope,
    pub kind: &'a DeclarationKind,
    /// The innermost head; empty for an explicit specialisation.
    pub parameters: Option<&'a [TemplateParameter]>,
    /// The head before that, of the class of a member template that is defined outside it.
    pub outer_parameters: Option<&'a [TemplateParameter]>,
    /// `Some` for an explicit instantiation, and true if that is `extern`.
    pub instantiation: Option<bool>,
}

impl<'a> Found<'a> {
    pub fn new(scope: Scope, declaration: &'a Declaration) -> Self {
        let kind = &declaration.kind;
        let mut found =
            Self { scope, kind, parameters: None, outer_parameters: None, instantiation: None };
        loop {
            found.kind = match found.kind {
                DeclarationKind::Template(parameters, inner) => {
                    found.outer_parameters = found.parameters.replace(parameters);
                    &inner.kind
                }
                DeclarationKind::Instantiation { is_extern, declaration } => {
                    found.instantiation = Some(*is_extern);
                    &declaration.kind
                }
                _ => return found,
            };
        }
    }

    pub fn function(&self) -> Option<&'a ast::FunctionDeclaration> {
        match self.kind {
            DeclarationKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The declared name, where that can be qualified or have template arguments.
    pub fn path(&self) -> Option<&'a Path> {
        match self.kind {
            DeclarationKind::Function(function) => Some(&function.name),
            DeclarationKind::Variable(variable) => Some(&variable.name),
            DeclarationKind::Class(class) => class.name.as_ref(),
            DeclarationKind::Enum(enumeration) => enumeration.name.as_ref(),
            _ => None,
        }
    }

    /// The name just before the last `::` of the declared name.
    pub fn qualifier(&self) -> Option<Symbol> {
        self.path()?.segments.iter().rev().nth(1).map(|segment| segment.name)
    }

    pub fn is_specialization(&self) -> bool {
        self.parameters.is_some_and(|parameters| {
            parameters.is_empty() || self.path().is_some_and(|path| path.last().arguments.is_some())
        })
    }

    pub fn name(&self) -> Option<Symbol> {
        match self.kind {
            DeclarationKind::Alias(alias) => Some(alias.name.name),
            DeclarationKind::NamespaceAlias(name, _) => Some(name.name),
            DeclarationKind::Using(path) => Some(path.last().name),
            _ => self.path().map(|path| path.last().name),
        }
    }

    /// The enumeration that it defines, by name or in passing.
    pub fn enumeration(&self) -> Option<&'a ast::Enum> {
        let ty = match self.kind {
            DeclarationKind::Enum(enumeration) => return Some(enumeration),
            DeclarationKind::Alias(alias) => &alias.ty,
            DeclarationKind::Variable(variable) => &variable.ty,
            _ => return None,
        };
        match &ty.kind {
            TypeKind::Enum(enumeration) => Some(enumeration),
            _ => None,
        }
    }

    fn has_enumerator(&self, name: Symbol) -> bool {
        self.enumeration().is_some_and(|enumeration| {
            !enumeration.is_scoped && enumeration.enumerators.iter().any(|(id, _)| id.name == name)
        })
    }

    /// Whether it is a union or struct without a name that has the member `name`.
    fn has_anonymous_member(&self, name: Symbol) -> bool {
        let DeclarationKind::Variable(variable) = self.kind else { return false };
        let TypeKind::Class(class) = &variable.ty.kind else { return false };
        variable.name.last().name.is_empty()
            && class.members.iter().flatten().any(|member| {
                let member = Found::new(self.scope, member);
                member.name() == Some(name) || member.has_anonymous_member(name)
            })
    }

    fn declares(&self, name: Symbol) -> bool {
        self.name() == Some(name) || self.has_enumerator(name) || self.has_anonymous_member(name)
    }

    /// Whether it only announces a nested class or a static member.
    fn may_be_defined_outside(&self) -> bool {
        match self.kind {
            DeclarationKind::Class(class) => class.members.is_none(),
            DeclarationKind::Variable(variable) => {
                variable.specifiers.has(Specifiers::STATIC) && variable.initializer.is_none()
            }
            _ => false,
        }
    }

    /// Whether it says more than that the name exists.
    fn is_definition(&self) -> bool {
        match self.kind {
            DeclarationKind::Class(class) => class.members.is_some(),
            DeclarationKind::Enum(enumeration) => !enumeration.enumerators.is_empty(),
            DeclarationKind::Variable(variable) => {
                variable.initializer.is_some() || !variable.specifiers.has(Specifiers::EXTERN)
            }
            _ => true,
        }
    }
}

impl<'a> Context<'a> {
    /// The declarations of an item, in its own namespace.
    pub fn item_declarations(&mut self, item: ItemId) -> impl Iterator<Item = Found<'a>> + use<'a> {
        let scope = self.scopes.root(item, self.index.home(item));
        let declarations = &self.index.item(item).ast().declarations;
        declarations.iter().map(move |declaration| Found::new(scope, declaration))
    }

    /// Every declaration of `name` that stands in `owner`, or for a namespace is qualified with it.
    pub fn declarations(&mut self, owner: Owner, name: Symbol) -> Vec<Found<'a>> {
        let mut found = match owner {
            Owner::Namespace(namespace) => {
                let mut found = self.qualified_with(self.index.namespace(namespace).name, name);
                for outside in &mut found {
                    outside.scope = self.scopes.root(self.scopes.item(outside.scope), namespace);
                }
                for item in self.index.declaring(name).to_vec() {
                    if self.index.home(item) == namespace {
                        let inside = self.item_declarations(item);
                        found.extend(inside.filter(|found| found.qualifier().is_none()));
                    }
                }
                found
            }
            Owner::Class(class) => {
                let mut found: Vec<_> =
                    self.member_declarations(class).filter(|found| found.declares(name)).collect();
                if let [inside] = found[..]
                    && inside.may_be_defined_outside()
                {
                    found.splice(
                        ..0,
                        self.outside_members(class, name, inside.parameters.is_some())
                            .into_iter()
                            .take(1),
                    );
                }
                found
            }
            Owner::Friends(class) => (self.member_declarations(class))
                .filter_map(|member| {
                    let DeclarationKind::Friend(inner) = member.kind else { return None };
                    let inner = Found::new(member.scope, inner);
                    inner.function()?;
                    Some(Found { parameters: inner.parameters.or(member.parameters), ..inner })
                })
                .collect(),
            Owner::Function => Vec::new(),
        };
        found.retain(|found| found.declares(name));
        found
    }

    /// The declarations at namespace scope whose name ends in `qualifier::name`.
    pub fn qualified_with(&mut self, qualifier: Symbol, name: Symbol) -> Vec<Found<'a>> {
        let mut found = Vec::new();
        for item in self.index.declaring(name).to_vec() {
            if self.index.item(item).declares().contains(&qualifier) {
                found.extend(self.item_declarations(item).filter(|found| {
                    found.qualifier() == Some(qualifier) && found.name() == Some(name)
                }));
            }
        }
        found
    }

    pub(super) fn declare(&mut self, owner: Owner, name: Symbol) -> Option<Entity> {
        let Owner::Namespace(namespace) = owner else {
            let found = self.declarations(owner, name);
            return self.entity_of(owner, name, &found);
        };
        if namespace == NamespaceId::GLOBAL {
            if let Some(ty) = Ty::narrow_float(&name) {
                return Some(Entity::Type(ty));
            }
            if self.index.read_prelude(name) {
                self.lookups.forget_operators();
            }
        }
        let child = self.index.child(namespace, name);
        if child.is_some_and(|child| self.index.namespace(child).first.is_some()) {
            return child.map(Entity::Namespace);
        }
        // The user's own `at` or `cuda` hides the prelude's namespace.
        let found = self.declarations(owner, name);
        self.entity_of(owner, name, &found).or(child.map(Entity::Namespace))
    }

    /// The entity that these declarations of `name` make together.
    pub fn entity_of(&mut self, owner: Owner, name: Symbol, all: &[Found<'a>]) -> Option<Entity> {
        let mut functions = Vec::new();
        let mut others = Vec::new();
        let mut used = None;
        for found in all.iter().filter(|found| found.instantiation.is_none()) {
            match found.kind {
                _ if found.is_specialization() => {}
                DeclarationKind::Function(function) => match self.as_variable(found, function) {
                    Some(variable) => return Some(self.static_variable(found.scope, variable)),
                    None if matches!(function.kind, FunctionKind::Constructor) => {}
                    None => functions.push(self.overload(owner, found, function)),
                },
                DeclarationKind::Using(path) => {
                    used = merge(used, self.within(found.scope, |this| this.resolve_path(path)));
                }
                _ => others.push(found),
            }
        }
        // `typedef struct A A` names the struct; the user's definition replaces the prelude's.
        let best = others.into_iter().rev().max_by_key(|found| {
            let is_user = !self.index.is_prelude(self.scopes.item(found.scope));
            (found.is_definition(), is_user, matches!(found.kind, DeclarationKind::Class(_)))
        });
        let is_user = |found: &&Found| !self.index.is_prelude(self.scopes.item(found.scope));
        if functions.is_empty() || best.as_ref().is_some_and(is_user) {
            let entity = best.and_then(|best| {
                self.within(best.scope, |this| this.single_entity(owner, name, best, all))
            });
            return entity.or(used);
        }
        merge(Some(Entity::Functions(functions.into())), used)
    }

    /// The reading of `dim3 g(N, M);` as a variable, if `N` is a value.
    fn as_variable(
        &mut self,
        found: &Found<'a>,
        function: &'a ast::FunctionDeclaration,
    ) -> Option<&'a ast::Variable> {
        let variable = function.or_variable.as_ref().filter(|_| found.parameters.is_none())?;
        let first = &function.signature.parameters.first()?.ty;
        let is_own = !self.index.is_prelude(self.scopes.item(found.scope));
        (is_own && !self.within(found.scope, |this| this.reads_as_type(first))).then_some(variable)
    }

    fn single_entity(
        &mut self,
        owner: Owner,
        name: Symbol,
        found: &Found<'a>,
        all: &[Found<'a>],
    ) -> Option<Entity> {
        if found.parameters.is_some() {
            return Some(Entity::Template(self.declare_template(name, *found, all)));
        }
        if found.has_enumerator(name) {
            let id = self.declare_enum(found.enumeration()?);
            return self.enumerator(id, name).map(Entity::Value);
        }
        match (found.kind, owner) {
            (DeclarationKind::Class(class), _) => Some(Entity::Type(self.declare_class(class))),
            (DeclarationKind::Enum(enumeration), _) => {
                let id = self.declare_enum(enumeration);
                Some(Entity::Type(self.enums[id].ty))
            }
            (DeclarationKind::Alias(alias), _) => {
                let ty = self.resolve_alias(alias);
                // Members and the aliases of templates share names such as `type` too readily.
                if !matches!(owner, Owner::Class(_)) && !self.scopes.is_template(self.scope) {
                    self.note_alignment(alias, ty);
                }
                Some(Entity::Type(ty))
            }
            (DeclarationKind::NamespaceAlias(_, path), _) => self.resolve_path(path),
            (DeclarationKind::Variable(variable), Owner::Class(class))
                if !variable.specifiers.has(Specifiers::STATIC) && found.qualifier().is_none() =>
            {
                Some(Entity::Field(class))
            }
            (DeclarationKind::Variable(variable), Owner::Class(_))
                if found.may_be_defined_outside() =>
            {
                Some(Entity::Value(self.foreign_variable(variable)))
            }
            (DeclarationKind::Variable(variable), _) => {
                Some(self.static_variable(found.scope, variable))
            }
            _ => None,
        }
    }
}
