//! The instance of a class template that is named without arguments, as in `Pair p(1, 2.0)`.

use gpulint_syntax::ast::{DeclarationKind, FunctionKind, ParameterDeclaration, TemplateParameter};

use super::{Deduction, ResolvedArgument, TemplateId};
use crate::context::Context;
use crate::lower::Value;
use crate::names::{Entity, Found};
use crate::types::Ty;

impl<'a> Context<'a> {
    /// The instance that a copy keeps, or else that the first constructor to fit `values` gives.
    pub fn deduce_class(&mut self, id: TemplateId, values: &[Value]) -> Option<Ty> {
        let primary = self.templates[id].primary;
        let (DeclarationKind::Class(class), Some(parameters)) = (primary.kind, primary.parameters)
        else {
            return None;
        };
        if let [only] = values
            && let Some(own) = self.types.class(only.ty)
            && self.classes[own].template.as_ref().is_some_and(|(template, _)| *template == id)
        {
            return Some(only.ty.unqualified());
        }
        let members = class.members.iter().flatten();
        let functions = members.filter_map(|member| Found::new(primary.scope, member).function());
        let constructors = functions.filter(|function| function.kind == FunctionKind::Constructor);
        let lists = constructors.map(|function| function.signature.parameters.as_slice());
        let takes_all = |list: &&[ParameterDeclaration]| {
            list.len() >= values.len() || list.iter().any(|parameter| parameter.is_pack)
        };
        // Without a constructor, only default arguments can make an instance.
        let may_deduce_nothing =
            values.is_empty() || parameters.iter().all(|parameter| parameter.default.is_some());
        let mut lists = lists.filter(takes_all).chain(may_deduce_nothing.then_some(&[][..]));
        lists.find_map(|list| {
            let instantiate = |this: &mut Self| {
                let arguments = this.deduce_from_constructor(parameters, list, values)?;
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
        template_parameters: &'a [TemplateParameter],
        parameters: &'a [ParameterDeclaration],
        values: &[Value],
    ) -> Option<Vec<ResolvedArgument>> {
        let first_placeholder = self.bind_placeholders(template_parameters);
        let mut deduction = Deduction::new(first_placeholder, template_parameters);
        for (position, parameter) in parameters.iter().enumerate().take(values.len()) {
            let mut patterns = Vec::new();
            self.push_parameter_types(parameter, &mut patterns);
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
