//! The choice among the specialisations of a class or variable template.

use std::rc::Rc;

use gpulint_syntax::ast::{Attribute, DeclarationKind, TemplateArgument, TemplateParameter};

use super::{Constrained, Deduction, ResolvedArgument, TemplateId};
use crate::context::Context;
use crate::names::Found;

pub(super) struct Specialization<'a> {
    found: Found<'a>,
    parameters: &'a [TemplateParameter],
    written: &'a [TemplateArgument],
    first_placeholder: u32,
    pattern: Vec<ResolvedArgument>,
    /// The pattern with the default arguments that it leaves out.
    complete: Vec<ResolvedArgument>,
}

fn attributes<'a>(found: &Found<'a>) -> &'a [Attribute] {
    match found.kind {
        DeclarationKind::Class(class) => &class.attributes,
        DeclarationKind::Variable(variable) => &variable.attributes,
        _ => &[],
    }
}

impl<'a> Context<'a> {
    /// The declaration that defines an instance, in a scope that binds its parameters, and their values.
    pub fn select(
        &mut self,
        id: TemplateId,
        arguments: &[ResolvedArgument],
    ) -> Option<(Found<'a>, Vec<ResolvedArgument>)> {
        let mut best: Option<(&Specialization, Found, Vec<ResolvedArgument>)> = None;
        let specializations = self.specializations(id);
        for candidate in specializations.iter() {
            if let Some((found, bound)) = self.try_specialization(id, candidate, arguments)
                && best.as_ref().is_none_or(|(best, ..)| self.is_more_specialized(candidate, best))
            {
                best = Some((candidate, found, bound));
            }
        }
        if let Some((_, found, bound)) = best {
            return Some((found, bound));
        }
        let primary = self.templates[id].primary;
        self.within(primary.scope, |this| {
            let bound = this.sfinae(|this| this.complete(id, arguments)).0?;
            Some((Found { scope: this.scope, ..primary }, bound))
        })
    }

    fn specializations(&mut self, id: TemplateId) -> Rc<[Specialization<'a>]> {
        if let Some(known) = &self.templates[id].patterns {
            return known.clone();
        }
        let declared = self.templates[id].specializations.clone();
        let patterns = declared.into_iter().filter_map(|found| {
            let parameters = found.parameters?;
            let written = found.path()?.last().arguments.as_ref()?;
            self.within(found.scope, |this| {
                let first_placeholder = this.bind_placeholders(parameters);
                let (pattern, _) = this.sfinae(|this| this.template_arguments(written));
                this.scope = this.templates[id].primary.scope;
                let mut complete = pattern.clone();
                if !matches!(pattern.last(), Some(ResolvedArgument::PackExpansion(_)))
                    && let (Some(all), _) = this.sfinae(|this| this.complete(id, &pattern))
                {
                    complete
                        .extend(ResolvedArgument::spliced(&all).into_iter().skip(pattern.len()));
                }
                Some(Specialization {
                    found,
                    parameters,
                    written,
                    first_placeholder,
                    pattern,
                    complete,
                })
            })
        });
        let patterns = patterns.collect();
        self.templates[id].patterns.insert(patterns).clone()
    }

    fn try_specialization(
        &mut self,
        id: TemplateId,
        candidate: &Specialization<'a>,
        arguments: &[ResolvedArgument],
    ) -> Option<(Found<'a>, Vec<ResolvedArgument>)> {
        let mut deduction = Deduction::new(candidate.first_placeholder, candidate.parameters);
        if !self.match_list(&mut deduction, &candidate.pattern, arguments) {
            return None;
        }
        let (matched, is_valid) = self.sfinae(|this| {
            this.within(candidate.found.scope, |this| {
                let bound = this.bind_parameters(candidate.parameters, &[], &deduction.slots)?;
                let found = Found { scope: this.scope, ..candidate.found };
                (this.meets_constraints(attributes(&found)) != Some(false)).then_some(())?;
                let written = this.template_arguments(candidate.written);
                this.scope = this.templates[id].primary.scope;
                let substituted = ResolvedArgument::spliced(&this.complete(id, &written)?);
                (substituted == arguments).then_some((found, bound))
            })
        });
        matched.filter(|_| is_valid)
    }

    /// Partial ordering of partial specialisations.
    fn is_more_specialized(
        &mut self,
        candidate: &Specialization<'a>,
        best: &Specialization<'a>,
    ) -> bool {
        let mut covers = |general: &Specialization, special: &Specialization| {
            let mut deduction = Deduction::new(general.first_placeholder, general.parameters);
            self.match_list(&mut deduction, &general.complete, &special.complete)
        };
        let is_forward =
            matches!(best.found.kind, DeclarationKind::Class(class) if class.members.is_none());
        covers(best, candidate)
            && (is_forward || !covers(candidate, best) || {
                let [own, other] = [candidate, best].map(|each| Constrained {
                    scope: each.found.scope,
                    parameters: each.parameters,
                    function_parameters: &[],
                    attributes: attributes(&each.found),
                });
                self.is_more_constrained(own, other)
            })
    }
}
