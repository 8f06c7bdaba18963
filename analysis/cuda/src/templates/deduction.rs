//! Deduces template arguments by matching a pattern against a type.
//!
//! A match may be too generous, as where a part of the pattern is dependent. The caller then
//! substitutes what was deduced, and checks the result.

use gpulint_ir::Operand;
use gpulint_syntax::ast::TemplateParameter;
use smallvec::SmallVec;

use super::ResolvedArgument;
use crate::context::Context;
use crate::lower::{Element, Value, ValueKind};
use crate::types::{AUTO_PLACEHOLDER, Kind, Length, Ty};

/// The arguments found so far for the placeholders from `first` on.
pub struct Deduction {
    first: u32,
    pub slots: Vec<Option<ResolvedArgument>>,
    /// Slots that were written out, which deduction leaves alone.
    is_given: SmallVec<[bool; 16]>,
    packs: SmallVec<[usize; 2]>,
    /// A class in the pattern also matches the classes that derive from it.
    allows_derived: bool,
}

impl Deduction {
    pub fn new(first: u32, parameters: &[TemplateParameter]) -> Self {
        Self::with_given(first, parameters, vec![None; parameters.len()])
    }

    pub fn with_given(
        first: u32,
        parameters: &[TemplateParameter],
        slots: Vec<Option<ResolvedArgument>>,
    ) -> Self {
        let is_given = slots.iter().map(Option::is_some).collect();
        let packs = (0..parameters.len()).filter(|&slot| parameters[slot].is_pack).collect();
        Self { first, slots, is_given, packs, allows_derived: false }
    }

    fn of_auto() -> Self {
        Self::with_given(AUTO_PLACEHOLDER, &[], vec![None])
    }

    fn slot(&self, placeholder: u32) -> Option<usize> {
        let slot = placeholder.checked_sub(self.first)? as usize;
        (slot < self.slots.len()).then_some(slot)
    }
}

impl Context<'_> {
    fn record(&self, deduction: &mut Deduction, placeholder: u32, found: ResolvedArgument) -> bool {
        let Some(slot) = deduction.slot(placeholder) else { return true };
        let is_unknown = |argument: &ResolvedArgument| {
            matches!(argument.as_type().map(|ty| self.types.kind(ty)), Some(Kind::Unknown(_)))
        };
        match &deduction.slots[slot] {
            _ if deduction.is_given[slot] => true,
            Some(ResolvedArgument::Pack(_)) => true,
            Some(earlier) if !is_unknown(earlier) => {
                earlier.agrees_with(&found) || is_unknown(&found)
            }
            _ => {
                deduction.slots[slot] = Some(found);
                true
            }
        }
    }

    pub fn match_type(&mut self, deduction: &mut Deduction, pattern: Ty, ty: Ty) -> bool {
        if !self.types.is_dependent(pattern) {
            return pattern.is(ty) || matches!(self.types.kind(ty), Kind::Unknown(_));
        }
        match (self.types.kind(pattern), self.types.kind(ty)) {
            (Kind::Dependent, _) => true,
            (Kind::Placeholder(id), _) => {
                let mut rest = ty;
                rest.is_const &= !pattern.is_const;
                rest.is_volatile &= !pattern.is_volatile;
                (deduction.allows_derived || ty.is_as_qualified_as(pattern))
                    && self.record(deduction, id, ResolvedArgument::Type(rest))
            }
            (Kind::Pointer(pattern), Kind::Pointer(target)) => {
                self.match_type(deduction, pattern, target)
            }
            (Kind::Reference { target: pattern, .. }, Kind::Reference { target, .. }) => {
                self.match_type(deduction, pattern, target)
            }
            (Kind::Array(inner, expected), Kind::Array(element, length)) => {
                let fits = match (expected, length) {
                    (Length::Placeholder(id), Length::Known(length)) => {
                        let length = ResolvedArgument::Value(Ty::SIZE, Operand::Int(length as i64));
                        self.record(deduction, id, length)
                    }
                    (Length::Placeholder(id), Length::Placeholder(other)) => {
                        self.record(deduction, id, ResolvedArgument::Placeholder(other))
                    }
                    _ => expected == length || expected == Length::Unknown,
                };
                let inner = self.types.qualified_like(inner, pattern);
                fits && self.match_type(deduction, inner, self.types.qualified_like(element, ty))
            }
            (Kind::Function(result, patterns), Kind::Function(actual, parameters)) => {
                self.match_type(deduction, result, actual)
                    && self.match_list(deduction, &patterns, &parameters)
            }
            (Kind::Specialization(head, patterns), Kind::Specialization(other, arguments)) => {
                self.match_argument(deduction, &head, &other)
                    && self.match_list(deduction, &patterns, &arguments)
            }
            (Kind::Specialization(head, patterns), Kind::Class(class)) => {
                if let Some((template, arguments)) = self.classes[class].template.clone() {
                    let before = deduction.slots.clone();
                    if self.match_argument(deduction, &head, &ResolvedArgument::Template(template))
                        && self.match_list(deduction, &patterns, &arguments)
                    {
                        return true;
                    }
                    deduction.slots = before;
                }
                deduction.allows_derived
                    && self.bases(class).iter().any(|&base| {
                        self.types.class(base).is_some()
                            && self.bounded(|this| this.match_type(deduction, pattern, base))
                                == Some(true)
                    })
            }
            // An unknown argument to a call makes whatever it would have decided unknown too.
            (Kind::Pointer(inner), Kind::Unknown(_)) if deduction.allows_derived => {
                self.match_type(deduction, inner, Ty::UNKNOWN)
            }
            (_, Kind::Unknown(_)) => deduction.allows_derived,
            _ => false,
        }
    }

    fn match_argument(
        &mut self,
        deduction: &mut Deduction,
        pattern: &ResolvedArgument,
        argument: &ResolvedArgument,
    ) -> bool {
        match (pattern, argument) {
            (ResolvedArgument::Dependent | ResolvedArgument::Type(Ty::DEPENDENT), _) => true,
            (ResolvedArgument::Placeholder(id), _) => self.record(deduction, *id, argument.clone()),
            (ResolvedArgument::Type(pattern), ResolvedArgument::Type(ty)) => {
                self.bounded(|this| this.match_type(deduction, *pattern, *ty)) == Some(true)
            }
            _ => pattern.agrees_with(argument),
        }
    }

    /// A list of patterns may be the shorter one, since it leaves out default arguments.
    pub fn match_list(
        &mut self,
        deduction: &mut Deduction,
        patterns: &[ResolvedArgument],
        arguments: &[ResolvedArgument],
    ) -> bool {
        for (position, pattern) in patterns.iter().enumerate() {
            if let ResolvedArgument::PackExpansion(pattern) = pattern {
                let rest = arguments.get(position..).unwrap_or_default();
                return self.match_each(deduction, rest, |this, deduction, argument| {
                    let element = match argument {
                        ResolvedArgument::PackExpansion(inner) => inner,
                        _ => argument,
                    };
                    this.match_argument(deduction, pattern, element)
                });
            }
            match arguments.get(position) {
                Some(argument) if self.match_argument(deduction, pattern, argument) => {}
                _ => return false,
            }
        }
        true
    }

    /// Matches the pattern of an expansion against each element, and gathers the packs in it.
    pub fn match_each<T>(
        &mut self,
        deduction: &mut Deduction,
        elements: &[T],
        mut matches: impl FnMut(&mut Self, &mut Deduction, &T) -> bool,
    ) -> bool {
        let open = deduction.packs.iter().filter(|&&slot| deduction.slots[slot].is_none());
        let mut gathered: Vec<_> = open.map(|&slot| (slot, Vec::new())).collect();
        for element in elements {
            if !matches(self, deduction, element) {
                return false;
            }
            for (slot, pack) in &mut gathered {
                pack.extend(deduction.slots[*slot].take());
            }
        }
        for (slot, pack) in gathered.into_iter().filter(|(_, pack)| !pack.is_empty()) {
            deduction.slots[slot] = Some(ResolvedArgument::Pack(pack.into()));
        }
        true
    }

    /// Deduces from one argument of a call, for the parameter whose type is `pattern`.
    pub fn match_call(&mut self, deduction: &mut Deduction, pattern: Ty, value: &Value) -> bool {
        if !self.types.is_dependent(pattern) {
            return true;
        }
        let value = self.single_function(value.clone());
        let target = self.types.referent(pattern);
        match &value.kind {
            ValueKind::List(elements) => return self.match_braces(deduction, pattern, elements),
            ValueKind::Functions(_) => return true,
            _ => {}
        }
        let ty = match target {
            Some(target)
                if self.types.is_rvalue_reference(pattern)
                    && value.is_lvalue()
                    && target == target.unqualified()
                    && matches!(self.types.kind(target), Kind::Placeholder(_)) =>
            {
                self.types.reference(value.ty, false)
            }
            Some(_) => value.ty,
            None => self.types.decayed(value.ty),
        };
        deduction.allows_derived = true;
        // Where the shapes differ, the slots stay open: they may be given, or another argument may
        // fill them, and then this one needs only to convert. Only a conflict is a failure.
        let pattern = target.unwrap_or(pattern);
        self.match_type(deduction, pattern, ty)
            || !matches!(self.types.kind(pattern), Kind::Placeholder(_))
    }

    /// A braced list tells something only to a reference to an array or to a `std::initializer_list`.
    fn match_braces(
        &mut self,
        deduction: &mut Deduction,
        pattern: Ty,
        elements: &[Element],
    ) -> bool {
        let array = self.types.referent(pattern).and_then(|target| self.types.element(target));
        if let Some((_, Length::Placeholder(id))) = array {
            self.record(deduction, id, ResolvedArgument::integer(elements.len() as i64));
        }
        let element = array.map(|(element, _)| element).or_else(|| self.list_element(pattern));
        element.is_none_or(|element| {
            elements.iter().all(|each| self.match_call(deduction, element, &each.value))
        })
    }

    /// The type that a declaration with `auto` in it has, when `value` initialises it.
    pub fn deduce_auto(&mut self, declared: Ty, value: &Value) -> Ty {
        if !self.types.is_dependent(declared) {
            return declared;
        }
        let mut deduction = Deduction::of_auto();
        self.match_call(&mut deduction, declared, value);
        let deduced = deduction.slots[0].as_ref().and_then(ResolvedArgument::as_type);
        self.replace_auto(declared, deduced.unwrap_or(Ty::UNKNOWN))
    }

    fn replace_auto(&mut self, declared: Ty, deduced: Ty) -> Ty {
        let ty = match self.types.kind(declared) {
            Kind::Placeholder(_) => deduced,
            Kind::Pointer(target) => {
                let target = self.replace_auto(target, deduced);
                self.types.pointer(target)
            }
            Kind::Reference { target, is_rvalue } => {
                let target = self.replace_auto(target, deduced);
                self.types.reference(target, is_rvalue)
            }
            _ => Ty::UNKNOWN,
        };
        self.types.qualified_like(ty, declared)
    }
}
