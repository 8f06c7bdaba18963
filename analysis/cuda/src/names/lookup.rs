//! Unqualified, qualified and argument-dependent lookup.
//!
//! Order matters here only for what hides an outer name. A function's name gives all its overloads
//! in a namespace, and [`Context::best_visible_overload`] passes over those that follow the call.

use std::rc::Rc;

use gpulint_syntax::ast::{DeclarationKind, Path, Segment};
use gpulint_syntax::{Symbol, name};
use rustc_hash::FxHashMap;

use super::{Entity, NamespaceId, Owner, ScopeKind};
use crate::context::Context;
use crate::functions::OverloadId;
use crate::templates::ResolvedArgument;
use crate::types::{ClassId, Kind, Ty};

/// What a name means when that depends on a placeholder.
const DEPENDENT: Entity = Entity::Type(Ty::DEPENDENT);

/// Answers so far. A question that is being answered reads as `None`, which ends cycles.
#[derive(Default)]
pub struct Lookups {
    declared: FxHashMap<(Owner, Symbol), Option<Entity>>,
    nominated: FxHashMap<NamespaceId, Rc<[NamespaceId]>>,
    associated: FxHashMap<ClassId, Rc<[Owner]>>,
    pub(super) hidden: FxHashMap<(ClassId, Symbol), bool>,
}

impl Lookups {
    /// A part of the prelude that has just been read may add to the global operators.
    pub(super) fn forget_operators(&mut self) {
        let global = Owner::Namespace(NamespaceId::GLOBAL);
        self.declared.retain(|(owner, name), _| *owner != global || !name.starts_with("operator"));
    }
}

impl<'a> Context<'a> {
    /// The meaning of a bare name here. Inside a pack expansion, a pack gives its current element.
    pub fn lookup(&mut self, name: Symbol) -> Option<Entity> {
        match self.lookup_whole(name)? {
            Entity::Pack(elements) => self.current_element(&elements),
            entity => Some(entity),
        }
    }

    pub fn lookup_whole(&mut self, name: Symbol) -> Option<Entity> {
        let mut scope = self.scope;
        // A base's members do not hide the parameters of the template that derives from it.
        let mut inherited = None;
        let mut nominated = None;
        loop {
            scope = self.scopes.skip_other_names(scope, name);
            match *self.scopes.kind(scope) {
                ScopeKind::Name(_, ref entity) => return Some(entity.clone()),
                ScopeKind::Class(class) if inherited.is_none() => {
                    if let Some(entity) = self.own_member(class, name) {
                        return Some(entity);
                    }
                    inherited = self.member(class, name);
                }
                ScopeKind::Class(_) => {}
                ScopeKind::UsingNamespace(namespace) => {
                    nominated = merge(nominated, self.lookup_in_namespace(namespace, name));
                }
                ScopeKind::Namespace(namespace) => {
                    return inherited
                        .or_else(|| merge(self.lookup_outwards(namespace, name), nominated));
                }
            }
            scope = self.scopes.parent(scope);
        }
    }

    fn lookup_outwards(&mut self, mut namespace: NamespaceId, name: Symbol) -> Option<Entity> {
        // What a using-directive brings hides nothing in the enclosing namespaces.
        let (mut nominated, mut later) = (None, None);
        loop {
            for &other in self.nominated(namespace).iter() {
                nominated = merge(nominated, self.declared_in(Owner::Namespace(other), name));
            }
            let own = self.declared_in(Owner::Namespace(namespace), name);
            match self.index.namespace(namespace).parent {
                Some(parent) if own.is_none() => namespace = parent,
                Some(parent) if self.is_declared_later(namespace, name) => {
                    (namespace, later) = (parent, later.or(own));
                }
                _ => return merge(own, nominated).or(later),
            }
        }
    }

    /// Whether a namespace has this name only after the current item, where it hides nothing yet.
    fn is_declared_later(&self, namespace: NamespaceId, name: Symbol) -> bool {
        let Some(here) = self.index.position(self.scopes.item(self.scope)) else { return false };
        let items = self.index.declaring(name).iter();
        let first = items.copied().find(|&item| self.index.home(item) == namespace);
        let opened = || self.index.namespace(self.index.child(namespace, name)?).first;
        first
            .and_then(|first| self.index.position(first))
            .or_else(opened)
            .is_some_and(|first| first > here)
    }

    pub fn lookup_in_namespace(&mut self, namespace: NamespaceId, name: Symbol) -> Option<Entity> {
        self.declared_in(Owner::Namespace(namespace), name).or_else(|| {
            self.nominated(namespace).iter().fold(None, |found, &other| {
                merge(found, self.declared_in(Owner::Namespace(other), name))
            })
        })
    }

    /// A type of the global namespace, such as the prelude's `dim3`.
    pub fn global_type(&mut self, name: Symbol) -> Option<Ty> {
        match self.lookup_in_namespace(NamespaceId::GLOBAL, name)? {
            Entity::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// The namespaces that the using-directives of this one reach, directly or not.
    fn nominated(&mut self, namespace: NamespaceId) -> Rc<[NamespaceId]> {
        if let Some(known) = self.lookups.nominated.get(&namespace) {
            return known.clone();
        }
        let mut reached = Vec::new();
        self.lookups.nominated.insert(namespace, Rc::default());
        for item in self.index.namespace(namespace).using_directives.clone() {
            let scope = self.scopes.root(item, namespace);
            for declaration in &self.index.item(item).ast().declarations {
                if let DeclarationKind::UsingNamespace(path) = &declaration.kind
                    && let Some(Entity::Namespace(target)) =
                        self.within(scope, |this| this.resolve_path(path))
                    && !reached.contains(&target)
                {
                    reached.push(target);
                    reached.extend(self.nominated(target).iter());
                    // A later directive may name a namespace that this one brought.
                    self.lookups.nominated.insert(namespace, reached.as_slice().into());
                }
            }
        }
        reached.into()
    }

    fn declared_in(&mut self, owner: Owner, name: Symbol) -> Option<Entity> {
        if let Some(known) = self.lookups.declared.get(&(owner, name)) {
            return known.clone();
        }
        self.lookups.declared.insert((owner, name), None);
        let entity = self.sfinae(|this| this.bounded(|this| this.declare(owner, name))).0?;
        self.lookups.declared.insert((owner, name), entity.clone());
        entity
    }

    fn own_member(&mut self, class: ClassId, name: Symbol) -> Option<Entity> {
        if self.classes[class].name == name {
            return Some(Entity::Type(self.classes[class].ty));
        }
        self.declared_in(Owner::Class(class), name)
    }

    /// A member of a class or of its bases.
    pub fn member(&mut self, class: ClassId, name: Symbol) -> Option<Entity> {
        self.own_member(class, name).or_else(|| {
            self.bases(class).iter().find_map(|&base| {
                let base = self.types.class(base)?;
                self.bounded(|this| this.member(base, name))?
            })
        })
    }

    /// The meaning of a path. The template arguments of a function are left to the caller.
    pub fn resolve_path(&mut self, path: &'a Path) -> Option<Entity> {
        self.resolve_segments(path, &path.segments)
    }

    /// The meaning of what stands before the last `::` of a path.
    pub fn resolve_qualifier(&mut self, path: &'a Path) -> Option<Entity> {
        self.resolve_segments(path, path.segments.split_last()?.1)
    }

    /// The meaning of a path without the template arguments at its end.
    pub fn resolve_template_name(&mut self, path: &'a Path) -> Option<Entity> {
        if path.segments.len() == 1 && !path.global && path.root.is_none() {
            return self.lookup(path.last().name);
        }
        let qualifier = self.resolve_qualifier(path)?;
        self.lookup_qualified(&qualifier, path.last().name)
    }

    fn resolve_segments(&mut self, path: &'a Path, segments: &'a [Segment]) -> Option<Entity> {
        let mut qualifier = match &path.root {
            Some(root) => Some(Entity::Type(self.resolve_type(root))),
            None => path.global.then_some(Entity::Namespace(NamespaceId::GLOBAL)),
        };
        for (position, segment) in segments.iter().enumerate() {
            let entity = match &qualifier {
                None if position + 1 < path.segments.len() => {
                    self.lookup_qualifier(segment.name)?
                }
                None => self.lookup(segment.name)?,
                Some(qualifier) => self.lookup_qualified(qualifier, segment.name)?,
            };
            qualifier = Some(self.apply_arguments(entity, segment)?);
        }
        qualifier
    }

    /// A variable or function does not hide a name that stands before `::`.
    fn lookup_qualifier(&mut self, name: Symbol) -> Option<Entity> {
        match self.lookup(name)? {
            entity if entity.is_value() => self.lookup_hidden(name),
            entity => Some(entity),
        }
    }

    /// The innermost type, template or namespace that a variable or function of its name hides.
    pub fn lookup_hidden(&mut self, name: Symbol) -> Option<Entity> {
        let mut scope = self.scope;
        loop {
            scope = self.scopes.skip_other_names(scope, name);
            let found = match *self.scopes.kind(scope) {
                ScopeKind::Name(_, ref entity) => Some(entity.clone()),
                ScopeKind::Class(class) => self.member(class, name),
                ScopeKind::UsingNamespace(namespace) => self.lookup_in_namespace(namespace, name),
                ScopeKind::Namespace(namespace) => return self.lookup_outwards(namespace, name),
            };
            if found.as_ref().is_some_and(|entity| !entity.is_value()) {
                return found;
            }
            scope = self.scopes.parent(scope);
        }
    }

    fn lookup_qualified(&mut self, qualifier: &Entity, name: Symbol) -> Option<Entity> {
        let ty = match *qualifier {
            Entity::Namespace(namespace) => {
                // The prelude declares the C library only once, in the global namespace.
                let is_standard = self.index.namespace(namespace).name == name!("std");
                let found = self.lookup_in_namespace(namespace, name);
                return found.or_else(|| {
                    is_standard.then(|| self.lookup_in_namespace(NamespaceId::GLOBAL, name))?
                });
            }
            Entity::Type(ty) if self.types.is_dependent(ty) => return Some(DEPENDENT),
            Entity::Type(ty) => ty,
            _ => return None,
        };
        let (found, is_certain) = match self.types.kind(ty) {
            Kind::Class(class) => {
                self.check_access(class, name);
                (self.member(class, name), !self.has_unknown_base(class))
            }
            Kind::Enum(id) => (self.enumerator(id, name).map(Entity::Value), true),
            Kind::Unknown(_) => (None, false),
            _ => (None, true),
        };
        self.reject_if(found.is_none() && is_certain);
        found
    }

    pub fn apply_arguments(&mut self, entity: Entity, segment: &'a Segment) -> Option<Entity> {
        let Some(arguments) = &segment.arguments else { return Some(entity) };
        let template = match entity {
            Entity::Template(template) => template,
            Entity::Type(ty) if self.types.is_dependent(ty) => return Some(DEPENDENT),
            // Inside a class template its own name also names the template.
            Entity::Type(ty) => self.classes[self.types.class(ty)?].template.as_ref()?.0,
            Entity::Placeholder(id) => {
                let arguments = self.template_arguments(arguments).into();
                let kind =
                    Kind::Specialization(Rc::new(ResolvedArgument::Placeholder(id)), arguments);
                return Some(Entity::Type(self.types.intern(kind)));
            }
            _ => return Some(entity),
        };
        let arguments = self.template_arguments(arguments);
        self.bounded(|this| this.instantiate_template(template, arguments))?
    }

    /// Adds the functions called `name` that belong with an argument of type `ty`.
    pub fn add_associated(&mut self, ty: Ty, name: Symbol, functions: &mut Vec<OverloadId>) {
        for &owner in self.associated(ty).iter() {
            if let Some(Entity::Functions(found)) = self.declared_in(owner, name) {
                add_new(functions, &found);
            }
        }
    }

    /// The namespaces and befriending classes that belong with a type, each once.
    pub fn associated(&mut self, ty: Ty) -> Rc<[Owner]> {
        let class = match self.types.kind(ty) {
            Kind::Pointer(inner) | Kind::Array(inner, _) => return self.associated(inner),
            Kind::Enum(id) => {
                return [Owner::Namespace(self.scopes.namespace(self.enums[id].outer))].into();
            }
            Kind::Class(class) => class,
            _ => return Rc::default(),
        };
        if let Some(known) = self.lookups.associated.get(&class) {
            return known.clone();
        }
        let mut owners = vec![Owner::Namespace(self.scopes.namespace(self.classes[class].outer))];
        self.lookups.associated.insert(class, owners.as_slice().into());
        if self.member_declarations(class).any(|it| matches!(it.kind, DeclarationKind::Friend(_))) {
            owners.push(Owner::Friends(class));
        }
        let mut related = self.bases(class).to_vec();
        if let Some((_, arguments)) = &self.classes[class].template {
            related.extend(arguments.iter().filter_map(ResolvedArgument::as_type));
        }
        for other in related {
            add_new(&mut owners, &self.bounded(|this| this.associated(other)).unwrap_or_default());
        }
        let owners: Rc<[Owner]> = owners.into();
        self.lookups.associated.insert(class, owners.clone());
        owners
    }
}

fn add_new<T: Copy + PartialEq>(known: &mut Vec<T>, more: &[T]) {
    for each in more {
        if !known.contains(each) {
            known.push(*each);
        }
    }
}

/// Joins two sets of functions; of anything else the first wins.
pub fn merge(first: Option<Entity>, second: Option<Entity>) -> Option<Entity> {
    match (first, second) {
        (Some(Entity::Functions(first)), Some(Entity::Functions(second))) => {
            let mut functions = first.to_vec();
            add_new(&mut functions, &second);
            Some(Entity::Functions(functions.into()))
        }
        (first, second) => first.or(second),
    }
}
