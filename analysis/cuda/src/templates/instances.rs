//! Class, alias and variable templates, and their instances.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use gpulint_ir::{Operand, index_type};
use gpulint_syntax::Symbol;
use gpulint_syntax::ast::{DeclarationKind, TemplateParameter};
use rustc_hash::FxHashMap;

use super::ResolvedArgument;
use super::specializations::Specialization;
use crate::context::Context;
use crate::lower::Value;
use crate::names::{Entity, Found};
use crate::types::{AUTO_PLACEHOLDER, Kind, Ty};

index_type!(pub TemplateId);

/// Recursion can double a list of arguments at each step.
const MAX_ARGUMENTS: usize = 1024;

pub struct Template<'a> {
    pub name: Symbol,
    pub primary: Found<'a>,
    /// The parameter lists of its other declarations, which may hold the defaults.
    defaults: Vec<&'a [TemplateParameter]>,
    pub(super) specializations: Vec<Found<'a>>,
    pub(super) guides: Vec<Found<'a>>,
    /// `None` until they are asked for.
    pub(super) patterns: Option<Rc<[Specialization<'a>]>>,
}

#[derive(Default)]
pub struct Templates<'a> {
    all: Vec<Template<'a>>,
    /// By the arguments as written and as completed: the entity, and whether it was free of errors.
    instances: FxHashMap<(TemplateId, Vec<ResolvedArgument>), (Option<Entity>, bool)>,
    placeholders: u32,
}

impl Templates<'_> {
    pub fn new_placeholders(&mut self, count: usize) -> u32 {
        let first = AUTO_PLACEHOLDER + 1 + self.placeholders;
        self.placeholders += count as u32;
        first
    }
}

impl<'a> Index<TemplateId> for Templates<'a> {
    type Output = Template<'a>;

    fn index(&self, id: TemplateId) -> &Template<'a> {
        &self.all[id.index()]
    }
}

impl IndexMut<TemplateId> for Templates<'_> {
    fn index_mut(&mut self, id: TemplateId) -> &mut Self::Output {
        &mut self.all[id.index()]
    }
}

impl<'a> Context<'a> {
    pub fn declare_template(
        &mut self,
        name: Symbol,
        primary: Found<'a>,
        all: &[Found<'a>],
    ) -> TemplateId {
        let (specializations, others): (Vec<Found>, Vec<Found>) =
            all.iter().partition(|found| found.is_specialization());
        let (guides, others): (Vec<Found>, Vec<Found>) =
            others.iter().partition(|found| found.function().is_some());
        let defaults = others.iter().filter_map(|found| found.parameters).collect();
        let template =
            Template { name, primary, defaults, specializations, guides, patterns: None };
        self.templates.all.push(template);
        TemplateId::new(self.templates.all.len() - 1)
    }

    pub fn instantiate_template(
        &mut self,
        id: TemplateId,
        arguments: Vec<ResolvedArgument>,
    ) -> Option<Entity> {
        if arguments.len() > MAX_ARGUMENTS || !self.spend(arguments.len() as u64) {
            return None;
        }
        let key = (id, arguments);
        let (entity, is_valid) = match self.templates.instances.get(&key) {
            Some(known) => known.clone(),
            None => {
                self.templates.instances.insert(key.clone(), (None, true));
                let scope = self.templates[id].primary.scope;
                let made = self.within(scope, |this| this.sfinae(|this| this.make(id, &key.1)));
                self.templates.instances.insert(key, made.clone());
                made
            }
        };
        self.reject_if(!is_valid);
        entity
    }

    fn make(&mut self, id: TemplateId, arguments: &[ResolvedArgument]) -> Option<Entity> {
        let Template { name, primary, .. } = self.templates[id];
        let is_dependent = arguments.iter().any(|argument| argument.is_dependent(&self.types));
        let single = primary.parameters?.iter().take_while(|parameter| !parameter.is_pack).count();
        let has_expansion = arguments
            .iter()
            .take(single)
            .any(|each| matches!(each, ResolvedArgument::PackExpansion(_)));
        match primary.kind {
            DeclarationKind::Alias(alias) if !has_expansion => {
                self.complete(id, arguments)?;
                return Some(Entity::Type(self.resolve_alias(alias)));
            }
            DeclarationKind::Class(_) if is_dependent => {
                let kind =
                    Kind::Specialization(ResolvedArgument::Template(id).into(), arguments.into());
                return Some(Entity::Type(self.types.intern(kind)));
            }
            _ if is_dependent => return Some(Entity::Type(Ty::DEPENDENT)),
            _ => {}
        }
        let complete = ResolvedArgument::spliced(&self.complete(id, arguments)?);
        if complete.contains(&ResolvedArgument::Unknown) {
            return None;
        }
        if complete != arguments {
            return self.bounded(|this| this.instantiate_template(id, complete))?;
        }
        if let Some(definition) = self.concept_definition(id) {
            let holds = self.satisfies(definition);
            return Some(Entity::Value(
                holds.map_or(Value::scalar(Ty::BOOL, Operand::Unknown), Value::boolean),
            ));
        }
        if let DeclarationKind::Class(_) = primary.kind {
            let class = self.new_class(name, primary.scope);
            self.classes[class].template = Some((id, complete.into()));
            return Some(Entity::Type(self.classes[class].ty));
        }
        let (found, _) = self.select(id, &complete)?;
        let DeclarationKind::Variable(variable) = found.kind else { return None };
        Some(self.static_variable(found.scope, variable))
    }

    /// Binds the primary template's parameters in the current scope.
    pub(super) fn complete(
        &mut self,
        id: TemplateId,
        arguments: &[ResolvedArgument],
    ) -> Option<Vec<ResolvedArgument>> {
        let parameters = self.templates[id].primary.parameters?;
        let defaults = self.templates[id].defaults.clone();
        let complete = ResolvedArgument::distribute(parameters, arguments)
            .and_then(|slots| self.bind_parameters(parameters, &defaults, &slots));
        self.reject_if(complete.is_none());
        complete
    }
}
