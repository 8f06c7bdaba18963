//! How well an argument fits a parameter, found without emitting any code.

use gpulint_ir::{FunctionId, Operand};
use gpulint_syntax::Symbol;
use gpulint_syntax::ast::{CONVERSION, Specifiers};

use super::{Arguments, Overloads};
use crate::context::Context;
use crate::lower::{Element, Value, ValueKind};
use crate::names::Entity;
use crate::types::{ClassId, Kind, Ty};

/// The rank of an implicit conversion, with small additions that break ties. Lower is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(u32);

impl Rank {
    pub const EXACT: Self = Self(0);
    /// A copy of the same type, which is neither better nor worse than a reference to it.
    const COPY: Self = Self(1);
    pub const QUALIFICATION: Self = Self(2);
    const PROMOTION: Self = Self(10);
    const CONVERSION: Self = Self(20);
    /// A type is unknown, so nothing can be ruled out.
    const UNKNOWN: Self = Self(60);
    const USER: Self = Self(100);
    pub const ELLIPSIS: Self = Self(200);
    /// C++ forbids it. It is a substitution failure, and elsewhere the last resort.
    pub const ILL_FORMED: Self = Self(300);

    pub fn plus(self, more: u32) -> Self {
        Self(self.0 + more)
    }

    pub fn is_below(self, other: Self) -> bool {
        self < other && (other > Self::QUALIFICATION || (self != Self::COPY && other != Self::COPY))
    }

    /// The rank that C++ gives it, without our additions.
    pub fn tier(self) -> usize {
        [Self::PROMOTION, Self::CONVERSION, Self::USER]
            .iter()
            .filter(|&&least| self >= least)
            .count()
    }

    pub fn is_exact(self) -> bool {
        self < Self::PROMOTION
    }

    /// Whether it rests on no unknown type.
    pub fn is_certain(self) -> bool {
        self < Self::UNKNOWN || (Self::USER..Self::USER.plus(Self::UNKNOWN.0)).contains(&self)
    }

    pub fn total(costs: &[Self]) -> u32 {
        costs.iter().map(|cost| cost.0).sum()
    }
}

impl Context<'_> {
    /// `None` if the value does not convert implicitly.
    pub fn conversion_cost(&mut self, value: &Value, to: Ty, allows_user: bool) -> Option<Rank> {
        let Some(target) = self.types.referent(to) else {
            return self.value_cost(value, to.unqualified(), allows_user);
        };
        let is_rvalue = self.types.is_rvalue_reference(to);
        if let Some(distance) = self.base_distance(value.ty, target)
            && !matches!(value.kind, ValueKind::List(_) | ValueKind::Functions(_))
        {
            let base = if distance == 0 { Rank::EXACT } else { Rank::CONVERSION.plus(distance) };
            let fits = match is_rvalue {
                true => !value.is_lvalue(),
                // Variables of an empty class are constants to us, as are the parameters of the prelude.
                false => {
                    target.is_const
                        || value.is_lvalue()
                        || value.is_constant()
                            && (self.types.is_aggregate(target) || self.in_prelude())
                }
            };
            let is_closest = target.is_const == value.ty.is_const && is_rvalue != value.is_lvalue();
            return Some(match fits && target.is_as_qualified_as(value.ty) {
                true => base.plus(if is_closest { 0 } else { Rank::QUALIFICATION.0 }),
                false => Rank::ILL_FORMED,
            });
        }
        if self.types.is_unknown(value.ty) || self.types.is_unknown(target) {
            return self.value_cost(value, target.unqualified(), allows_user);
        }
        (is_rvalue || target.is_const || self.types.is_function(target))
            .then(|| self.value_cost(value, target.unqualified(), allows_user))?
    }

    fn value_cost(&mut self, value: &Value, to: Ty, allows_user: bool) -> Option<Rank> {
        match &value.kind {
            ValueKind::List(elements) => return self.list_cost(elements, to),
            ValueKind::Functions(overloads) => {
                if self.function_of_type(overloads, to).is_some() {
                    return Some(Rank::EXACT);
                }
                let single = self.single_function(value.clone());
                return match single.kind {
                    ValueKind::Functions(_) => self.types.is_unknown(to).then_some(Rank::UNKNOWN),
                    _ => self.value_cost(&single, to, allows_user),
                };
            }
            _ => {}
        }
        let is_null =
            matches!(value.kind, ValueKind::Scalar(Operand::Int(0))) && value.ty.is_integer();
        if is_null && self.types.pointee(to).is_some() {
            return Some(Rank::CONVERSION.plus(5));
        }
        let from = self.types.decayed(value.ty);
        if let Some(cost) = self.standard_cost(from, to) {
            return Some(cost);
        }
        if !allows_user {
            return None;
        }
        if let Some(class) = self.types.class(to)
            && self.converting_constructor(class, value).is_some()
        {
            return Some(Rank::USER);
        }
        let (_, cost) = self.conversion_operator(value, Some(to))?;
        Some(Rank::USER.plus(cost.0.min(Rank::UNKNOWN.0)))
    }

    fn list_cost(&mut self, elements: &[Element], to: Ty) -> Option<Rank> {
        if let Some(element) = self.list_element(to) {
            let costs = elements.iter().map(|each| self.value_cost(&each.value, element, true));
            return Some(
                costs.collect::<Option<Vec<_>>>()?.into_iter().max().unwrap_or(Rank::EXACT),
            );
        }
        if let Some(class) = self.types.class(to) {
            let constructors = Overloads::from(self.constructors(class));
            let values: Vec<Value> = elements.iter().map(|each| each.value.clone()).collect();
            let fits = match constructors.candidates.is_empty() {
                true => values.is_empty() || !self.is_empty_class(to),
                false => self.best_overload(&constructors, Arguments::new(None, &values)).is_some(),
            };
            return Some(if fits { Rank::USER } else { Rank::ILL_FORMED });
        }
        match elements {
            _ if self.types.is_aggregate(to) => Some(Rank::EXACT),
            _ if self.types.is_unknown(to) => Some(Rank::UNKNOWN),
            [] => Some(Rank::EXACT),
            [only] => self.value_cost(&only.value, to, true),
            _ => None,
        }
    }

    /// The cost between two decayed types without any constructor or conversion operator.
    pub fn standard_cost(&mut self, from: Ty, to: Ty) -> Option<Rank> {
        if from.is(to) {
            return Some(Rank::COPY);
        }
        match (self.types.kind(from), self.types.kind(to)) {
            // An unknown value more likely is a number than one of the user's classes.
            (Kind::Unknown(_), Kind::Class(_)) => Some(Rank::UNKNOWN.plus(1)),
            (Kind::Unknown(_), _) | (_, Kind::Unknown(_)) => Some(Rank::UNKNOWN),
            (Kind::Enum(id), _) if self.enums[id].is_scoped => None,
            (Kind::Arithmetic(_) | Kind::Enum(_), Kind::Arithmetic(_)) => Some(match to {
                _ if to.is_narrow_float() => Rank::USER,
                Ty::FLOAT if from.is_narrow_float() => Rank::USER,
                _ if from.is_narrow_float() => Rank::USER.plus(1),
                Ty::DOUBLE if from.is(Ty::FLOAT) => Rank::PROMOTION,
                _ if self.types.promoted(from) == to => Rank::PROMOTION,
                // Where C++ would need an overload that the prelude lacks, keep the kind of number.
                _ => Rank::CONVERSION.plus(u32::from(from.is_float() != to.is_float())),
            }),
            (Kind::Pointer(_), _) if to.is(Ty::BOOL) => Some(Rank::CONVERSION.plus(9)),
            (Kind::Null, Kind::Pointer(_)) => Some(Rank::CONVERSION),
            (Kind::Pointer(source), Kind::Pointer(target)) => self.pointer_cost(source, target),
            (Kind::Class(_), Kind::Pointer(_)) => self.closure_function(from).map(|_| Rank::USER),
            (Kind::Class(_), Kind::Class(_)) => {
                Some(Rank::CONVERSION.plus(self.base_distance(from, to)?))
            }
            _ => None,
        }
    }

    fn pointer_cost(&mut self, source: Ty, target: Ty) -> Option<Rank> {
        let cost = match (self.base_distance(source, target), self.types.pointee(source)) {
            (Some(0), _) => Rank::QUALIFICATION.plus(1),
            (Some(distance), _) => Rank::CONVERSION.plus(distance),
            _ if target.is(Ty::VOID) => Rank::CONVERSION.plus(8),
            _ if self.types.is_unknown(source) || self.types.is_unknown(target) => Rank::UNKNOWN,
            (_, Some(inner)) => self.pointer_cost(inner, self.types.pointee(target)?)?,
            _ => return None,
        };
        Some(if target.is_as_qualified_as(source) { cost } else { Rank::ILL_FORMED })
    }

    /// The constructor that makes `class` of this value where the user wrote no cast.
    pub fn converting_constructor(&mut self, class: ClassId, value: &Value) -> Option<FunctionId> {
        let all = self.constructors(class);
        let implicit =
            all.iter().filter(|&&id| !self.functions[id].specifiers.has(Specifiers::EXPLICIT));
        let overloads = Overloads { candidates: implicit.copied().collect(), explicit: None };
        let mut arguments = Arguments::new(None, std::slice::from_ref(value));
        arguments.allows_user_conversions = false;
        self.bounded(|this| this.best_overload(&overloads, arguments))?
    }

    /// The conversion operator of a class value that comes closest to `to`, or with `None` any that
    /// gives a built-in type; and the cost of what remains.
    pub fn conversion_operator(
        &mut self,
        value: &Value,
        to: Option<Ty>,
    ) -> Option<(FunctionId, Rank)> {
        let class = self.types.class(value.ty)?;
        let Entity::Functions(candidates) = self.member(class, Symbol::new(CONVERSION))? else {
            return None;
        };
        let ranked = candidates.iter().filter_map(|&id| {
            let overload = self.functions[id];
            let function = match overload.is_generic() {
                true => self.instance_for_type(id, &[], Some(to?), &[])?,
                false => self.instantiate(id, Vec::new())?,
            };
            let result = self.result_type(function);
            let result = self.types.decayed(result);
            let cost = match to {
                Some(to) => self.standard_cost(result, to)?,
                None if self.types.is_aggregate(result) => return None,
                None if overload.specifiers.has(Specifiers::EXPLICIT) => Rank::ILL_FORMED,
                None => Rank::EXACT,
            };
            let is_other_const = overload.signature.qualifiers.is_const != value.ty.is_const;
            Some((function, cost.plus(is_other_const.into())))
        });
        ranked.min_by_key(|&(_, cost)| cost)
    }
}
