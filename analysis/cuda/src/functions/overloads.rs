//! Overload resolution.

use std::cmp::Ordering;

use gpulint_ir::FunctionId;
use smallvec::SmallVec;

use super::ranking::Rank;
use super::{Overload, OverloadId, Overloads};
use crate::context::Context;
use crate::lower::Value;
use crate::names::Owner;
use crate::templates::{Constrained, Deduction, ResolvedArgument};

#[derive(Clone, Copy)]
pub struct Arguments<'v> {
    /// What stands before the dot. For an operator it is `None`, and a member takes the first value.
    pub object: Option<&'v Value>,
    pub values: &'v [Value],
    pub is_operator: bool,
    /// Whether an argument may go through a constructor or conversion operator.
    pub allows_user_conversions: bool,
}

impl<'v> Arguments<'v> {
    pub fn new(object: Option<&'v Value>, values: &'v [Value]) -> Self {
        Self { object, values, is_operator: false, allows_user_conversions: true }
    }
}

struct Candidate {
    function: FunctionId,
    costs: SmallVec<[Rank; 8]>,
}

/// The outcome of overload resolution, which recovers from errors and says that it did.
#[derive(Clone, Copy)]
pub struct Resolution {
    pub function: FunctionId,
    is_ill_formed: bool,
    /// Another function fits, and the constraints of this one are not known.
    pub is_doubtful: bool,
}

impl Context<'_> {
    /// The best function that can take the arguments. Of several equally good ones, the first.
    pub fn best_overload(
        &mut self,
        overloads: &Overloads,
        arguments: Arguments,
    ) -> Option<FunctionId> {
        Some(self.resolve_overloads(overloads, arguments)?.function)
    }

    fn resolve_overloads(
        &mut self,
        overloads: &Overloads,
        arguments: Arguments,
    ) -> Option<Resolution> {
        let explicit = overloads.explicit.as_deref();
        let mut best: Option<Candidate> = None;
        let mut others = Vec::new();
        for &id in overloads.candidates.iter() {
            let overload = self.functions[id];
            let mut own = arguments;
            if arguments.is_operator && overload.object_class().is_some() {
                own.object = own.values.split_off_first();
            }
            if !overload.accepts(own.values.len())
                || (explicit.is_some() && overload.template_parameters.is_empty())
            {
                continue;
            }
            let function = self.instance_for_call(id, explicit.unwrap_or_default(), own.values);
            let Some(candidate) = function.and_then(|function| self.rank(function, own)) else {
                continue;
            };
            if best.as_ref().is_none_or(|best| self.is_better(&candidate, best)) {
                others.extend(best.replace(candidate));
            } else {
                others.push(candidate);
            }
        }
        let best = best?;
        let is_ambiguous = others.iter().any(|other| self.is_ambiguous(&best, other));
        Some(Resolution {
            function: best.function,
            is_ill_formed: is_ambiguous || best.costs.contains(&Rank::ILL_FORMED),
            is_doubtful: self.functions[best.function].is_doubtful && !others.is_empty(),
        })
    }

    /// Whether `own` has a `T&&` where `other` has a `const T&`.
    fn binds_temporary_better(&self, own: FunctionId, other: FunctionId) -> bool {
        let mut pairs =
            self.functions[own].parameters.iter().zip(self.functions[other].parameters.iter());
        pairs.any(|(&own, &other)| {
            self.types.is_rvalue_reference(own)
                && !self.types.is_rvalue_reference(other)
                && self
                    .types
                    .referent(other)
                    .is_some_and(|it| it.is(self.types.without_reference(own)))
        })
    }

    /// Only the user's plain functions are ranked exactly enough to tell.
    fn is_ambiguous(&self, best: &Candidate, other: &Candidate) -> bool {
        let is_plain = |it: &Candidate| {
            !self.functions.declaration(it.function).is_generic()
                && !self.is_prelude_function(it.function)
                && it.costs.iter().all(|cost| cost.is_certain())
        };
        let pairs = || {
            best.costs.iter().zip(&other.costs).map(|(own, other)| own.tier().cmp(&other.tier()))
        };
        let has_conversion = best.costs.iter().any(|cost| !cost.is_exact());
        is_plain(best)
            && is_plain(other)
            && has_conversion
            && self.functions[best.function].parameters != self.functions[other.function].parameters
            && !self.binds_temporary_better(best.function, other.function)
            && (pairs().any(Ordering::is_gt) || best.costs == other.costs)
    }

    /// Whether a call here can see this declaration. In a template, it sees a later one only through the
    /// namespaces of its arguments.
    pub fn is_visible(&mut self, id: OverloadId, arguments: &[Value]) -> bool {
        let Overload { scope, owner, .. } = self.functions[id];
        let [here, declared] =
            [self.scope, scope].map(|scope| self.index.position(self.scopes.item(scope)));
        !matches!(owner, Owner::Namespace(_))
            || here.is_none_or(|here| declared.is_none_or(|declared| declared <= here))
            || self.scopes.is_template(self.scope)
                && arguments.iter().any(|it| {
                    self.types.is_unknown(it.ty) || self.associated(it.ty).contains(&owner)
                })
    }

    /// Whether only types that are not known keep a function from being a prototype's definition.
    fn may_define(&mut self, function: FunctionId, prototype: FunctionId) -> bool {
        if self.declaration_priority(prototype) > 0 {
            return false;
        }
        let is_unknown = |ty| {
            let ty = self.types.without_reference(ty);
            self.types.is_unknown(self.types.pointee(ty).unwrap_or(ty))
        };
        let [own, other] = [function, prototype].map(|each| &self.functions[each].parameters);
        let mut pairs = own.iter().zip(other.iter());
        own.len() == other.len()
            && pairs.all(|(&own, &other)| own == other || is_unknown(own) || is_unknown(other))
    }

    /// For a call that no overload seems to fit: the only one that takes this many arguments. The
    /// code compiles, so the fault is most likely in a type that we do not know.
    pub fn only_overload(&mut self, overloads: &Overloads, values: &[Value]) -> Option<FunctionId> {
        let explicit = overloads.explicit.as_deref().unwrap_or_default();
        let mut only = None;
        for &id in overloads.candidates.iter() {
            if self.functions[id].accepts(values.len())
                && let Some(function) = self.instance_for_call(id, explicit, values)
                && self.functions[function].parameters.len() >= values.len()
            {
                let definition = self.definition(function);
                match only {
                    Some((_, other)) if other != definition => return None,
                    _ => only = only.or(Some((function, definition))),
                }
            }
        }
        only.map(|(function, _)| function)
    }

    fn rank(&mut self, function: FunctionId, arguments: Arguments) -> Option<Candidate> {
        let overload = self.functions.declaration(function);
        let parameters = self.functions[function].parameters.clone();
        let defaults = overload.signature.parameters.iter().filter(|each| each.default.is_some());
        if !self.functions[function].is_valid
            || (arguments.values.len() > parameters.len() && !overload.signature.is_variadic)
            || arguments.values.len() + defaults.count() < parameters.len()
        {
            return None;
        }
        let mut costs = SmallVec::new();
        if let Some(object) = arguments.object {
            let is_const = overload.signature.qualifiers.is_const;
            // A constant has no address, and is an lvalue if it is a variable.
            let is_lvalue = object.is_lvalue()
                || object.is_constant()
                    && object.declared.is_some_and(|ty| !self.types.is_rvalue_reference(ty));
            let takes_rvalue = overload.signature.takes_rvalue;
            costs.push(match (overload.object_class(), object.ty.is_const, is_const) {
                _ if takes_rvalue == Some(is_lvalue) && (is_lvalue || !is_const) => {
                    Rank::ILL_FORMED
                }
                _ if takes_rvalue == Some(false) && !is_lvalue => Rank::QUALIFICATION.plus(1),
                (Some(_), true, false) => Rank::ILL_FORMED,
                (Some(_), false, true) => Rank::QUALIFICATION,
                _ => Rank::EXACT,
            });
        }
        for (position, value) in arguments.values.iter().enumerate() {
            costs.push(match parameters.get(position) {
                Some(&ty) => self.conversion_cost(value, ty, arguments.allows_user_conversions)?,
                None => Rank::ELLIPSIS,
            });
        }
        Some(Candidate { function, costs })
    }

    fn is_better(&mut self, candidate: &Candidate, best: &Candidate) -> bool {
        let pairs = || candidate.costs.iter().zip(&best.costs);
        match (
            pairs().any(|(own, other)| own.is_below(*other)),
            pairs().any(|(own, other)| other.is_below(*own)),
        ) {
            (true, false) => return true,
            (false, true) => return false,
            (true, true) => return Rank::total(&candidate.costs) < Rank::total(&best.costs),
            (false, false) => {}
        }
        let (own, other) = (candidate.function, best.function);
        match (self.binds_temporary_better(own, other), self.binds_temporary_better(other, own)) {
            (true, false) => return true,
            (false, true) => return false,
            _ => {}
        }
        let is_generic = |function| self.functions.declaration(function).is_generic();
        match (is_generic(own), is_generic(other)) {
            (false, true) => return true,
            (true, false) => return false,
            (true, true) if self.is_prelude_function(own) == self.is_prelude_function(other) => {
                let count = candidate.costs.len();
                match (
                    self.is_at_most_as_specialized(other, own, count),
                    self.is_at_most_as_specialized(own, other, count),
                ) {
                    (true, false) => return true,
                    (false, true) => return false,
                    (false, false) => {}
                    (true, true) => {
                        let [first, second] =
                            [own, other].map(|function| self.const_references(function));
                        if first != second {
                            return first > second;
                        }
                        let [own, other] = [own, other].map(|function| {
                            let it = self.functions.declaration(function);
                            Constrained {
                                scope: it.scope,
                                parameters: it.template_parameters,
                                function_parameters: &it.signature.parameters,
                                attributes: it.attributes,
                            }
                        });
                        if self.is_more_constrained(own, other) {
                            return true;
                        }
                        if self.is_more_constrained(other, own) {
                            return false;
                        }
                    }
                }
            }
            _ => {}
        }
        self.declaration_priority(own) > self.declaration_priority(other)
    }

    /// Of two templates of one shape, that with more references to `const` is the more specialised.
    fn const_references(&mut self, function: FunctionId) -> usize {
        let pattern = self.pattern(self.functions[function].overload);
        let targets = pattern.parameters.iter().filter_map(|&ty| self.types.referent(ty));
        targets.filter(|target| target.is_const).count()
    }

    /// The user's definition comes first, then its prototype, then the prelude's function, and last
    /// a prototype that this unit does not define.
    fn declaration_priority(&mut self, function: FunctionId) -> u8 {
        if self.is_prelude_function(function) {
            return 1;
        }
        if self.functions.declaration(function).body.is_some() {
            return 3;
        }
        let definition = self.definition(function);
        if definition == function || self.is_prelude_function(definition) { 0 } else { 2 }
    }

    /// Partial ordering: whether the template of `general` accepts all arguments that `special`'s does.
    fn is_at_most_as_specialized(
        &mut self,
        general: FunctionId,
        special: FunctionId,
        count: usize,
    ) -> bool {
        let [patterns, arguments] = [general, special].map(|function| {
            let patterns = self.parameter_patterns(self.functions[function].overload, count);
            let bare = |ty| ResolvedArgument::Type(self.types.without_reference(ty).unqualified());
            let bare = patterns.into_iter().map(|pattern| match pattern {
                ResolvedArgument::Type(ty) => bare(ty),
                ResolvedArgument::PackExpansion(inner) if let Some(ty) = inner.as_type() => {
                    ResolvedArgument::PackExpansion(bare(ty).into())
                }
                other => other,
            });
            bare.collect::<Vec<_>>()
        });
        let has_pack = |function| {
            self.functions
                .declaration(function)
                .signature
                .parameters
                .iter()
                .any(|each| each.is_pack)
        };
        if has_pack(special) && !has_pack(general) {
            return false;
        }
        let id = self.functions[general].overload;
        let first = self.pattern(id).first_placeholder;
        let mut deduction = Deduction::new(first, self.functions[id].template_parameters);
        self.match_list(&mut deduction, &patterns, &arguments)
    }

    /// The best function of those that are declared before the current item. If none of them fits,
    /// the best of all, whose prototype may be in a header that is missing.
    pub fn best_visible_overload(
        &mut self,
        overloads: &Overloads,
        arguments: Arguments,
    ) -> Option<Resolution> {
        let mut best = self.resolve_overloads(overloads, arguments)?;
        if !self.is_visible(self.functions[best.function].overload, arguments.values) {
            let candidates = overloads
                .candidates
                .iter()
                .copied()
                .filter(|&id| self.is_visible(id, arguments.values));
            let visible = Overloads {
                candidates: candidates.collect(),
                explicit: overloads.explicit.clone(),
            };
            let earlier = self.resolve_overloads(&visible, arguments);
            best =
                earlier.filter(|it| !self.may_define(best.function, it.function)).unwrap_or(best);
        }
        self.reject_if(best.is_ill_formed && !arguments.is_operator);
        Some(best)
    }
}
