//! Makes the instance of a function from a call, from a wanted type, or from written arguments.

use std::rc::Rc;

use gpulint_ir::{FunctionId, KernelId, Operand};
use gpulint_syntax::ast::{self, TypeKind};
use gpulint_syntax::name;

use super::{FunctionInstance, Overload, OverloadId, Overloads, Pattern};
use crate::context::Context;
use crate::lower::{Value, ValueKind};
use crate::names::Entity;
use crate::templates::{Deduction, ResolvedArgument, conjunction};
use crate::types::{Kind, Ty};

/// Recursion can double a pack of parameters at each step.
const MAX_PARAMETERS: usize = 1024;

/// A template's recursion has no end if the value that should end it is not known.
const MAX_VAGUE_INSTANCES: usize = 16;

fn has_auto(ty: &ast::TypeExpr) -> bool {
    match &ty.kind {
        TypeKind::Auto | TypeKind::DecltypeAuto => true,
        TypeKind::Pointer(inner)
        | TypeKind::Reference(inner)
        | TypeKind::RvalueReference(inner) => has_auto(inner),
        _ => false,
    }
}

impl Overload<'_> {
    pub fn is_generic(&self) -> bool {
        !self.template_parameters.is_empty()
            || self.signature.parameters.iter().any(|parameter| has_auto(&parameter.ty))
    }

    /// Whether some instance could take this many arguments.
    pub fn accepts(&self, count: usize) -> bool {
        let parameters = &self.signature.parameters;
        let required = parameters.iter().filter(|each| each.default.is_none() && !each.is_pack);
        let is_open = self.signature.is_variadic || parameters.iter().any(|each| each.is_pack);
        count >= required.count() && (count <= parameters.len() || is_open)
    }
}

impl Context<'_> {
    pub(super) fn pattern(&mut self, id: OverloadId) -> Rc<Pattern> {
        if let Some(pattern) = self.functions.patterns.get(&id) {
            return pattern.clone();
        }
        let overload = self.functions[id];
        let (pattern, _) = self.within(overload.scope, |this| {
            this.sfinae(|this| {
                let first_placeholder = this.bind_placeholders(overload.template_parameters);
                let parameters = overload.signature.parameters.iter().map(|parameter| {
                    let mut types = Vec::new();
                    this.push_parameter_types(parameter, &mut types);
                    match types.as_slice() {
                        [ResolvedArgument::PackExpansion(pattern)] => pattern.as_type(),
                        [single] if !parameter.is_pack => single.as_type(),
                        _ => None,
                    }
                });
                let parameters = parameters.map(|ty| ty.unwrap_or(Ty::DEPENDENT)).collect();
                let result = match overload.signature.result.kind {
                    TypeKind::Decltype(_) => Ty::DEPENDENT,
                    _ => this.resolve_type(&overload.signature.result),
                };
                Rc::new(Pattern { first_placeholder, parameters, result })
            })
        });
        self.functions.patterns.insert(id, pattern.clone());
        pattern
    }

    fn start_deduction(
        &mut self,
        id: OverloadId,
        explicit: &[ResolvedArgument],
    ) -> Option<Deduction> {
        let parameters = self.functions[id].template_parameters;
        let slots = ResolvedArgument::distribute(parameters, explicit)?;
        Some(Deduction::with_given(self.pattern(id).first_placeholder, parameters, slots))
    }

    /// The instance that a call with these arguments would use.
    pub fn instance_for_call(
        &mut self,
        id: OverloadId,
        explicit: &[ResolvedArgument],
        values: &[Value],
    ) -> Option<FunctionId> {
        let overload = self.functions[id];
        if !overload.is_generic() {
            return explicit.is_empty().then(|| self.instantiate(id, Vec::new()))?;
        }
        let mut deduction = self.start_deduction(id, explicit)?;
        let pattern = self.pattern(id);
        let mut automatic = Vec::new();
        let mut rest = values;
        let declared = &overload.signature.parameters;
        for (position, (parameter, &ty)) in declared.iter().zip(&pattern.parameters).enumerate() {
            let after = declared.len() - position - 1;
            let count = if parameter.is_pack { rest.len().saturating_sub(after) } else { 1 };
            let own = rest.split_off(..count.min(rest.len()))?;
            if has_auto(&parameter.ty) {
                let types =
                    own.iter().map(|value| ResolvedArgument::Type(self.deduce_auto(ty, value)));
                automatic.push(Some(ResolvedArgument::Pack(types.collect())));
                continue;
            }
            let matches = |this: &mut Self, deduction: &mut Deduction, value: &Value| {
                this.match_call(deduction, ty, value)
            };
            let fits = match parameter.is_pack {
                true => self.match_each(&mut deduction, own, matches),
                false => own.iter().all(|value| matches(self, &mut deduction, value)),
            };
            if !fits {
                return None;
            }
        }
        deduction.slots.extend(automatic);
        self.instantiate(id, deduction.slots)
    }

    /// The instance that has these parameter types, and this result if one is given.
    pub fn instance_for_type(
        &mut self,
        id: OverloadId,
        explicit: &[ResolvedArgument],
        result: Option<Ty>,
        parameters: &[Ty],
    ) -> Option<FunctionId> {
        let mut deduction = self.start_deduction(id, explicit)?;
        let pattern = self.pattern(id);
        let patterns = self.parameter_patterns(id, usize::MAX);
        let arguments: Vec<_> = parameters.iter().copied().map(ResolvedArgument::Type).collect();
        self.match_list(&mut deduction, &patterns, &arguments);
        if let Some(result) = result {
            self.match_type(&mut deduction, pattern.result, result);
        }
        let function = self.instantiate(id, deduction.slots)?;
        (self.functions[function].is_valid && *self.functions[function].parameters == *parameters)
            .then_some(function)
    }

    /// The patterns of the first `count` declared parameters, as a list to match.
    pub(super) fn parameter_patterns(
        &mut self,
        id: OverloadId,
        count: usize,
    ) -> Vec<ResolvedArgument> {
        let declared = &self.functions[id].signature.parameters;
        let pattern = self.pattern(id);
        let patterns = declared.iter().zip(&pattern.parameters).take(count);
        let patterns = patterns.map(|(parameter, &ty)| match parameter.is_pack {
            true => ResolvedArgument::PackExpansion(ResolvedArgument::Type(ty).into()),
            false => ResolvedArgument::Type(ty),
        });
        patterns.collect()
    }

    /// The instance whose template arguments are written out, or have defaults.
    pub fn instance_with(
        &mut self,
        id: OverloadId,
        explicit: &[ResolvedArgument],
    ) -> Option<FunctionId> {
        let slots = ResolvedArgument::distribute(self.functions[id].template_parameters, explicit)?;
        self.instantiate(id, slots)
    }

    pub fn instantiate(
        &mut self,
        id: OverloadId,
        slots: Vec<Option<ResolvedArgument>>,
    ) -> Option<FunctionId> {
        let key = (id, slots);
        if let Some(&known) = self.functions.by_arguments.get(&key) {
            return known;
        }
        self.functions.by_arguments.insert(key.clone(), None);
        let scope = self.functions[id].scope;
        let made = self.within(scope, |this| {
            this.sfinae(|this| this.bounded(|this| this.substitute(id, &key.1))).0
        });
        self.functions.by_arguments.insert(key, made.flatten());
        made.flatten()
    }

    fn substitute(
        &mut self,
        id: OverloadId,
        slots: &[Option<ResolvedArgument>],
    ) -> Option<FunctionId> {
        let overload = self.functions[id];
        let (errors, unknown_constraints) = (self.ill_formed, self.unknown_constraints);
        let mut arguments = self.bind_parameters(overload.template_parameters, &[], slots)?;
        let has_unknown_concept = self.unknown_constraints != unknown_constraints;
        let automatic = slots.get(arguments.len()..).unwrap_or_default();
        arguments.extend(automatic.iter().flatten().cloned());
        if arguments.iter().any(|argument| argument.is_dependent(&self.types)) {
            return None;
        }
        let key = (id, arguments.iter().cloned().map(Some).collect());
        if let Some(&Some(known)) = self.functions.by_arguments.get(&key) {
            return Some(known);
        }

        if arguments.contains(&ResolvedArgument::Unknown) {
            let count = self.functions.vague_instances.entry(id).or_default();
            *count += 1;
            if *count > MAX_VAGUE_INSTANCES {
                return None;
            }
        }
        if !automatic.is_empty() {
            // The template parameter behind an `auto` has no name of its own.
            self.bind(name!("auto"), Entity::Type(Ty::AUTO));
            self.scopes.mark_template(self.scope);
        }
        let scope = self.scope;
        let mut automatic = automatic.iter().flatten();
        let (mut parameters, mut counts, mut verdicts) = (Vec::new(), Vec::new(), Vec::new());
        for parameter in &overload.signature.parameters {
            let mut own = Vec::new();
            match has_auto(&parameter.ty) {
                true => own = ResolvedArgument::spliced(std::slice::from_ref(automatic.next()?)),
                false => self.push_parameter_types(parameter, &mut own),
            }
            let own: Vec<Ty> = own.iter().filter_map(ResolvedArgument::as_type).collect();
            // Later parameters and the result may name this one in a `decltype`.
            self.bind_unevaluated(parameter, &own);
            if let Some(concept) = &parameter.concept {
                let types = own.iter().map(|&ty| self.types.without_reference(ty).unqualified());
                let types: Vec<_> = types.map(ResolvedArgument::Type).collect();
                verdicts.extend(types.into_iter().map(|ty| self.meets_concept(concept, ty)));
            }
            counts.push(own.len());
            parameters.extend(own.into_iter().map(|ty| self.adjusted(ty)));
        }
        if parameters.len() > MAX_PARAMETERS {
            return None;
        }
        if self.ill_formed == errors {
            verdicts.push(self.meets_constraints(overload.attributes));
        }
        let is_allowed = conjunction(verdicts.into_iter());
        let result = match is_allowed {
            Some(false) => Ty::UNKNOWN,
            _ => self.resolve_type(&overload.signature.result),
        };
        let function = FunctionId::new(self.functions.instances.len());
        self.functions.instances.push(FunctionInstance {
            overload: id,
            arguments: arguments.into(),
            scope,
            parameters: parameters.into(),
            counts: counts.into(),
            result,
            takes_result_address: self.types.is_aggregate(result)
                || self.types.is_dependent(result),
            is_doubtful: has_unknown_concept || is_allowed.is_none(),
            is_valid: is_allowed != Some(false)
                && (self.ill_formed == errors || !overload.is_generic()),
            is_elsewhere: false,
            definition: None,
        });
        self.functions.by_arguments.insert(key, Some(function));
        Some(function)
    }

    /// Binds a parameter's name for operands that are not evaluated. A pack has any number of types.
    pub fn bind_unevaluated(&mut self, parameter: &ast::ParameterDeclaration, types: &[Ty]) {
        let Some(identifier) = parameter.name else { return };
        let variable = |&ty: &Ty| Entity::Value(self.unreachable_variable(ty).declared_as(ty));
        let elements: Rc<[Entity]> = types.iter().map(variable).collect();
        match elements.first() {
            Some(only) if !parameter.is_pack => self.bind(identifier.name, only.clone()),
            _ => self.bind(identifier.name, Entity::Pack(elements)),
        }
    }

    /// The type of a call's result, for which the body may have to be read.
    pub fn result_type(&mut self, function: FunctionId) -> Ty {
        if self.types.is_dependent(self.functions[function].result) {
            self.lowered(function);
        }
        let result = self.functions[function].result;
        if self.types.is_dependent(result) { Ty::UNKNOWN } else { result }
    }

    /// A function as a value of function type.
    pub fn function_value(&mut self, function: FunctionId) -> Value {
        let function = self.definition(function);
        let result = self.result_type(function);
        let parameters =
            self.functions[function].parameters.iter().copied().map(ResolvedArgument::Type);
        let ty = self.types.intern(Kind::Function(result, parameters.collect()));
        match self.functions.declaration(function).is_kernel() {
            true => Value::scalar(ty, Operand::Kernel(KernelId(function.0))),
            false => Value::scalar(ty, Operand::Function(function)),
        }
    }

    /// Turns the name of a function into that function, if it can mean only one.
    pub fn single_function(&mut self, value: Value) -> Value {
        let ValueKind::Functions(overloads) = &value.kind else { return value };
        let explicit = overloads.explicit.clone().unwrap_or_default();
        let mut only = None;
        for &candidate in overloads.candidates.iter() {
            let Some(function) = self.instance_with(candidate, &explicit) else { continue };
            if self.functions[function].is_valid {
                let function = self.definition(function);
                let same = |other: FunctionId| {
                    self.functions[other].parameters == self.functions[function].parameters
                };
                if !only.replace(function).is_none_or(same) {
                    return value;
                }
            }
        }
        only.map_or(value.clone(), |function| self.function_value(function).at(value.site))
    }

    /// The one of these functions that a pointer of type `wanted` can point to.
    pub fn function_of_type(&mut self, overloads: &Overloads, wanted: Ty) -> Option<FunctionId> {
        let (result, parameters) = self.types.signature(self.types.without_reference(wanted))?;
        let explicit = overloads.explicit.clone().unwrap_or_default();
        overloads.candidates.iter().find_map(|&candidate| {
            self.instance_for_type(candidate, &explicit, Some(result), &parameters)
        })
    }
}
