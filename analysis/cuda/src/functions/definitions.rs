//! From the declaration that a call chose to the one that has the body: a later definition, one
//! outside the class, or an explicit specialisation.

use gpulint_ir::FunctionId;
use gpulint_syntax::Symbol;
use gpulint_syntax::ast::{self, FunctionBody};

use super::{OverloadId, Overloads};
use crate::context::Context;
use crate::names::{Entity, Found, Owner, ScopeKind};
use crate::templates::ResolvedArgument;
use crate::types::ClassId;

impl<'a> Context<'a> {
    /// The instance to call in place of this one; itself if no other declaration defines it.
    pub fn definition(&mut self, function: FunctionId) -> FunctionId {
        if let Some(known) = self.functions[function].definition {
            return known;
        }
        self.functions[function].definition = Some(function);
        let (found, _) = self.sfinae(|this| this.find_definition(function));
        let definition = found.unwrap_or(function);
        self.functions[function].definition = Some(definition);
        self.functions[definition].definition = Some(definition);
        definition
    }

    fn find_definition(&mut self, function: FunctionId) -> Option<FunctionId> {
        let overload = self.functions.declaration(function);
        let is_template = !overload.template_parameters.is_empty();
        let is_in_template =
            matches!(overload.owner, Owner::Class(class) if self.classes[class].template.is_some());
        if overload.body.is_some() && !is_template && !is_in_template {
            return None;
        }
        let mut others = self.declarations(overload.owner, overload.name);
        match overload.owner {
            Owner::Class(class) => {
                let outside = self.outside_members(class, overload.name, is_template);
                if overload.body.is_some() && !is_template {
                    others.clear();
                }
                others.extend(outside);
            }
            Owner::Friends(_) => {
                let namespace = self.scopes.namespace(overload.scope);
                others.extend(self.declarations(Owner::Namespace(namespace), overload.name));
            }
            _ => {}
        }
        let mut definition = None;
        let mut is_elsewhere = None;
        for other in others {
            let Some(syntax) = other.function() else { continue };
            let has_body = matches!(syntax.body, FunctionBody::Block(_));
            if syntax.signature.parameters.len() != overload.signature.parameters.len()
                && !is_template
            {
                continue;
            }
            if let Some(is_extern) = other.instantiation {
                if self.names_instance(&other, syntax, function).is_some() {
                    is_elsewhere = Some(is_extern && is_elsewhere.unwrap_or(true));
                }
            } else if is_template && other.is_specialization() {
                if has_body && let Some(special) = self.names_instance(&other, syntax, function) {
                    self.functions[special].arguments = self.functions[function].arguments.clone();
                    return Some(special);
                }
            } else if other.is_specialization() && matches!(overload.owner, Owner::Namespace(_)) {
                // It belongs to a template of the same name.
            } else if has_body && (overload.body.is_none() || !is_template) && definition.is_none()
            {
                definition = self.redeclaration(&other, syntax, function);
            }
        }
        self.functions[definition.unwrap_or(function)].is_elsewhere = is_elsewhere == Some(true);
        definition
    }

    /// The overload of another declaration of `function`, with the keywords that only the first has.
    fn other_overload(
        &mut self,
        other: &Found<'a>,
        syntax: &'a ast::FunctionDeclaration,
        function: FunctionId,
    ) -> OverloadId {
        let first = self.functions.declaration(function);
        let id = self.overload(first.owner, other, syntax);
        if let Owner::Class(_) = first.owner {
            self.functions.overloads[id.index()].specifiers |= first.specifiers;
        }
        id
    }

    fn redeclaration(
        &mut self,
        other: &Found<'a>,
        syntax: &'a ast::FunctionDeclaration,
        function: FunctionId,
    ) -> Option<FunctionId> {
        let first = self.functions.declaration(function);
        if other.parameters.unwrap_or_default().len() != first.template_parameters.len()
            || syntax.signature.qualifiers.is_const != first.signature.qualifiers.is_const
        {
            return None;
        }
        let id = self.other_overload(other, syntax, function);
        let slots = self.functions[function].arguments.iter().cloned().map(Some).collect();
        let candidate = self.instantiate(id, slots)?;
        let (own, other) = (&self.functions[function], &self.functions[candidate]);
        let is_same_conversion =
            first.kind != ast::FunctionKind::Conversion || own.result == other.result;
        (other.is_valid && own.parameters == other.parameters && is_same_conversion)
            .then_some(candidate)
    }

    /// The function that an explicit specialisation or instantiation declares, if that is `function`.
    fn names_instance(
        &mut self,
        other: &Found<'a>,
        syntax: &'a ast::FunctionDeclaration,
        function: FunctionId,
    ) -> Option<FunctionId> {
        let written = self.written_arguments(other, syntax);
        let arguments = ResolvedArgument::spliced(&self.functions[function].arguments);
        if !written.iter().zip(&arguments).all(|(written, own)| written.agrees_with(own)) {
            return None;
        }
        let id = self.other_overload(other, syntax, function);
        let declared = self.instantiate(id, Vec::new())?;
        let (result, parameters) = {
            let declared = &self.functions[declared];
            (declared.result, declared.parameters.clone())
        };
        let template = self.functions[function].overload;
        let named = self.instance_for_type(template, &written, Some(result), &parameters)?;
        (named == function).then_some(declared)
    }

    fn written_arguments(
        &mut self,
        found: &Found<'a>,
        syntax: &'a ast::FunctionDeclaration,
    ) -> Vec<ResolvedArgument> {
        let written = syntax.name.last().arguments.as_deref().unwrap_or_default();
        self.within(found.scope, |this| this.template_arguments(written))
    }

    /// The instance of a template that an explicit specialisation or instantiation names.
    pub fn named_instance(&mut self, found: &Found<'a>) -> Option<FunctionId> {
        let syntax = found.function()?;
        let (candidates, ty) = self.within(found.scope, |this| {
            let Some(Entity::Functions(candidates)) = this.resolve_path(&syntax.name) else {
                return None;
            };
            Some((candidates, this.function_type(&syntax.signature)))
        })?;
        let explicit = Some(self.written_arguments(found, syntax).into());
        let function = self.function_of_type(&Overloads { candidates, explicit }, ty)?;
        Some(self.definition(function))
    }

    /// The definitions outside a class of its members of this name, in the class's scope. Those that
    /// are for this one instance of a template come first.
    pub fn outside_members(
        &mut self,
        class: ClassId,
        name: Symbol,
        is_template: bool,
    ) -> Vec<Found<'a>> {
        let Some(definition) = self.class_definition(class) else { return Vec::new() };
        let mut members = self.qualified_with(self.classes[class].name, name);
        members.sort_by_key(|found| {
            found.outer_parameters.or(found.parameters).is_some_and(|head| !head.is_empty())
        });
        members.retain_mut(|found| {
            let item = self.scopes.item(found.scope);
            let head = match self.classes[class].template {
                None => None,
                Some(_) if found.outer_parameters.is_some() => found.outer_parameters,
                Some(_) if !is_template => found.parameters.take(),
                Some(_) => None,
            };
            let head = head.unwrap_or_default();
            let bind_head = |this: &mut Self| {
                for (parameter, argument) in head.iter().zip(definition.arguments.iter()) {
                    this.bind_argument(parameter, argument);
                }
                this.scope
            };
            let is_ours = self.within(found.scope, |this| {
                bind_head(this);
                let qualifier = found.path().and_then(|path| this.resolve_qualifier(path));
                matches!(qualifier, Some(Entity::Type(ty)) if ty.is(this.classes[class].ty))
            });
            let scope = self.scopes.push_in(definition.scope, ScopeKind::Class(class), item);
            found.scope = self.within(scope, bind_head);
            is_ours
        });
        members
    }
}
