//! The instance of a class template that is named without arguments, as in `Pair p(1, 2.0)`.

use gpulint_syntax::ast::{
    Class, DeclarationKind, FunctionKind, ParameterDeclaration, Specifiers, TemplateParameter,
    TypeExpr,
};

use super::{Deduction, ResolvedArgument, TemplateId};
use crate::context::Context;
use crate::functions::{Arguments, Overloads, Rank};
use crate::lower::Value;
use crate::names::{Entity, Found, Owner};
use crate::types::Ty;

impl<'a> Context<'a> {
    /// A deduction guide wins, unless it converts an argument that a constructor takes as it is.
    pub fn deduce_class(&mut self, id: TemplateId, values: &[Value]) -> Option<Ty> {
        let guides = self.templates[id].guides.clone();
        let guides =
            guides.iter().filter_map(|it| Some(self.overload(Owner::Function, it, it.function()?)));
        let guides = Overloads { candidates: guides.collect(), explicit: None };
        let is_copy = matches!(values, [only] if self.is_instance_of(only.ty, id));
        let guide = self.best_overload(&guides, Arguments::new(None, values)).filter(|_| !is_copy);
        let is_exact = guide.is_some_and(|guide| {
            let parameters = self.functions[guide].parameters.clone();
            let mut pairs = parameters.iter().copied().zip(values);
            pairs.all(|(ty, value)| {
                self.conversion_cost(value, ty, false).is_some_and(Rank::is_exact)
            })
        });
        let implicit = if is_exact { None } else { self.deduce_without_guide(id, values) };
        implicit.or_else(|| Some(self.result_type(guide?)))
    }

    fn is_instance_of(&self, ty: Ty, id: TemplateId) -> bool {
        let template = self.types.class(ty).and_then(|own| self.classes[own].template.as_ref());
        template.is_some_and(|(template, _)| *template == id)
    }

    /// The instance that a copy keeps, or that the first constructor to fit gives, or the fields of an aggregate.
    fn deduce_without_guide(&mut self, id: TemplateId, values: &[Value]) -> Option<Ty> {
        let primary = self.templates[id].primary;
        let (DeclarationKind::Class(class), Some(parameters)) = (primary.kind, primary.parameters)
        else {
            return None;
        };
        if let [only] = values
            && self.is_instance_of(only.ty, id)
        {
            return Some(only.ty.unqualified());
        }
        let members = class.members.iter().flatten();
        let functions = members.filter_map(|member| Found::new(primary.scope, member).function());
        let constructors = functions.filter(|function| function.kind == FunctionKind::Constructor);
        let typed = |it: &'a ParameterDeclaration| (&it.ty, it.is_pack);
        let mut lists: Vec<Vec<_>> = constructors
            .map(|function| function.signature.parameters.iter().map(typed).collect())
            .collect();
        if lists.is_empty() {
            let fields = class.members.iter().flatten().filter_map(|member| match &member.kind {
                DeclarationKind::Variable(it) if !it.specifiers.has(Specifiers::STATIC) => {
                    Some((&it.ty, false))
                }
                _ => None,
            });
            lists.push(fields.collect());
        }
        let takes_all = |list: &Vec<(&TypeExpr, bool)>| {
            list.len() >= values.len() || list.iter().any(|&(_, is_pack)| is_pack)
        };
        // Without a constructor, only default arguments can make an instance.
        let may_deduce_nothing =
            values.is_empty() || parameters.iter().all(|parameter| parameter.default.is_some());
        let mut lists =
            lists.into_iter().filter(takes_all).chain(may_deduce_nothing.then(Vec::new));
        lists.find_map(|list| {
            let instantiate = |this: &mut Self| {
                let arguments = this.deduce_from_constructor(class, parameters, &list, values)?;
                if arguments.is_empty() && !may_deduce_nothing {
                    return None;
                }
                match this.instantiate_template(id, ResolvedArgument::spliced(&arguments))? {
                    Entity::Type(ty) => Some(ty),
                    _ => None,
                }
            };
            self.sfinae(|this| this.within(primary.scope, instantiate)).0
        })
    }

    /// The leading template arguments that follow from passing `values` to a constructor.
    fn deduce_from_constructor(
        &mut self,
        class: &'a Class,
        template_parameters: &'a [TemplateParameter],
        parameters: &[(&'a TypeExpr, bool)],
        values: &[Value],
    ) -> Option<Vec<ResolvedArgument>> {
        let first_placeholder = self.bind_placeholders(template_parameters);
        // A parameter's type may be one of the class's own aliases.
        for member in class.members.iter().flatten() {
            if let Found { kind: DeclarationKind::Alias(alias), parameters: None, .. } =
                Found::new(self.scope, member)
            {
                let ty = self.resolve_type(&alias.ty);
                self.bind(alias.name.name, Entity::Type(ty));
            }
        }
        let mut deduction = Deduction::new(first_placeholder, template_parameters);
        for (position, &(ty, is_pack)) in parameters.iter().enumerate().take(values.len()) {
            let mut patterns = Vec::new();
            self.push_adjusted_types(ty, is_pack, &mut patterns);
            let fits = match patterns.first()? {
                ResolvedArgument::PackExpansion(pattern) => {
                    let pattern = pattern.as_type()?;
                    self.match_each(
                        &mut deduction,
                        &values[position..],
                        |this, deduction, value| this.match_call(deduction, pattern, value),
                    )
                }
                pattern => self.match_call(&mut deduction, pattern.as_type()?, &values[position]),
            };
            if !fits {
                return None;
            }
        }
        Some(deduction.slots.into_iter().map_while(|slot| slot).collect())
    }
}
