//! Initialisation of scalars, references, arrays and classes.

use gpulint_ir::{FunctionId, Operand};
use gpulint_syntax::ast::{self, CastKind, Initializer, TypeKind};

use super::{Element, Lowerer, Value, ValueKind};
use crate::constants::zero;
use crate::functions::{Arguments, Overloads, Rank};
use crate::names::Entity;
use crate::types::{ClassId, Length, Ty};

/// An initialiser whose expressions have been evaluated.
pub enum Initial {
    Default,
    /// `= value`, or a braced list in either spelling.
    Copy(Value),
    /// `(values)`.
    Direct(Vec<Value>),
}

impl Initial {
    fn elements(&self) -> Option<&[Element]> {
        match self {
            Self::Copy(Value { kind: ValueKind::List(elements), .. }) => Some(elements),
            _ => None,
        }
    }

    pub fn values(&self) -> Vec<Value> {
        match (self, self.elements()) {
            (_, Some(elements)) => elements.iter().map(|element| element.value.clone()).collect(),
            (Self::Default, _) => Vec::new(),
            (Self::Copy(value), _) => vec![value.clone()],
            (Self::Direct(values), _) => values.clone(),
        }
    }

    /// The one value that it is made of.
    pub fn only(&self) -> Option<&Value> {
        match (self, self.elements()) {
            (_, Some([Element { member: None, value, .. }])) | (Self::Copy(value), None) => {
                Some(value)
            }
            (Self::Direct(values), _) if values.len() == 1 => values.first(),
            _ => None,
        }
    }

    /// That one value, or else an unknown one.
    pub fn single(&self) -> Value {
        self.only().cloned().unwrap_or_else(Value::unevaluated)
    }
}

impl<'a> Lowerer<'_, 'a> {
    pub fn initial(&mut self, initializer: Option<&'a Initializer>) -> Initial {
        match initializer {
            None => Initial::Default,
            Some(Initializer::Assign(value)) => Initial::Copy(self.expression(value)),
            Some(Initializer::Braces(elements)) => Initial::Copy(self.list(elements)),
            Some(Initializer::Parens(values)) => Initial::Direct(self.expressions(values)),
        }
    }

    /// A written type with what its initialiser decides: `auto`, a length, or template arguments.
    pub fn initialized_type(&mut self, syntax: &'a ast::TypeExpr, initial: &Initial) -> Ty {
        if let (TypeKind::DecltypeAuto, Some(declared)) =
            (&syntax.kind, initial.only().and_then(|it| it.declared))
        {
            return declared;
        }
        let ty = self.cx.resolve_type(syntax);
        if self.cx.types.is_dependent(ty) {
            return self.cx.deduce_auto(ty, &initial.single());
        }
        match (&syntax.kind, self.cx.types.element(ty), initial) {
            (TypeKind::Array(_, None), Some((element, _)), Initial::Copy(value)) => {
                let length = self.list_length(element, value);
                self.cx.types.array(element, length)
            }
            (TypeKind::Named(path), ..) if self.cx.types.is_unknown(ty) => {
                match self.cx.resolve_path(path) {
                    Some(Entity::Template(template)) => self
                        .cx
                        .deduce_class(template, &initial.values())
                        .map_or(ty, |class| self.cx.types.qualified_like(class, ty)),
                    _ => ty,
                }
            }
            _ => ty,
        }
    }

    fn list_length(&mut self, element: Ty, value: &Value) -> Length {
        let ValueKind::List(elements) = &value.kind else {
            return self.cx.types.element(value.ty).map_or(Length::Unknown, |(_, length)| length);
        };
        let (count, mut scalars) = (elements.len() as u64, 0);
        if elements.iter().all(|each| self.elides_braces(element, &each.value)) {
            self.cx.visit_scalars(element, &mut String::new(), 0, &mut |_, _, _| {
                scalars += 1;
                (scalars < count).then_some(())
            });
        }
        Length::Known(count.div_ceil(scalars.max(1)))
    }

    /// `T(values)` or `T{values}`.
    pub fn construct_explicitly(&mut self, ty: Ty, initial: Initial) -> Value {
        match initial.only() {
            _ if self.cx.types.is_aggregate(ty) => self.construct(ty, initial),
            Some(only) => self.cast(CastKind::CStyle, only.clone(), ty),
            None if self.cx.types.is_unknown(ty) => self.construct_unknown(ty, &initial.values()),
            None => self.returned(ty, zero(self.cx.types.ir(ty))),
        }
    }

    /// A new aggregate.
    pub fn construct(&mut self, ty: Ty, initial: Initial) -> Value {
        let target = self.fresh(ty);
        self.initialize(&target, initial);
        target
    }

    /// The operand that initialises a scalar; `None` if it is left as it is.
    pub fn initial_scalar(&mut self, ty: Ty, initial: &Initial) -> Option<Operand> {
        Some(match (initial, self.cx.types.is_unknown(ty)) {
            (Initial::Default, _) => return None,
            (Initial::Copy(value), true) => {
                self.construct_unknown(ty, std::slice::from_ref(value)).operand()
            }
            // `T x(n)` is a container more often than a number.
            (Initial::Direct(values), true) => self
                .construct_unknown(ty, &[values.as_slice(), &[Value::void()]].concat())
                .operand(),
            (_, false) => {
                initial.only().map_or(zero(self.cx.types.ir(ty)), |only| self.pass(only, ty))
            }
        })
    }

    /// Initialises storage. That of a reference has the reference's type, and takes an address.
    pub fn initialize(&mut self, target: &Value, initial: Initial) {
        let done = self.bounded(|this| {
            if let Some(class) = this.cx.types.class(target.ty) {
                this.initialize_class(target, class, &initial);
            } else if let Some((element, length)) = this.cx.types.element(target.ty) {
                this.initialize_array(target, element, length, &initial);
            } else if let Some(operand) = this.initial_scalar(target.ty, &initial) {
                this.store(target, operand);
            }
        });
        if done.is_none() {
            self.too_complex();
        }
    }

    fn initialize_class(&mut self, target: &Value, class: ClassId, initial: &Initial) {
        if let (Some(element), Initial::Copy(list)) = (self.cx.list_element(target.ty), initial)
            && list.is_list()
        {
            return self.initialize_list(target, element, list);
        }
        if let Initial::Copy(list) = initial
            && let Some(constructor) = self.list_constructor(class, list)
        {
            return self.run_constructor(constructor, target, vec![list.clone()]);
        }
        if let Some(only) = initial.only() {
            if let Some(source) = self.as_base(only, target.ty) {
                return match self.copy_constructor(class, &source) {
                    Some(constructor) => self.run_constructor(constructor, target, vec![source]),
                    None => self.copy(target, &source),
                };
            }
            if let Some((function, _)) =
                self.cx.conversion_operator(only, Some(target.ty.unqualified()))
            {
                let converted = self.call_function(function, Some(only), Vec::new());
                return self.initialize(target, Initial::Copy(converted));
            }
        }
        let (constructors, mut values) =
            (Overloads::from(self.cx.constructors(class)), initial.values());
        // An unknown value may be of this very class, unless it is known to be a number.
        let is_opaque = match initial {
            Initial::Copy(value) if !value.is_list() => {
                self.cx.types.is_unknown(value.ty) && !value.ty.is(Ty::NUMBER)
            }
            _ => false,
        };
        let best = match is_opaque {
            true => None,
            false => self.cx.best_overload(&constructors, Arguments::new(None, &values)),
        };
        // `T x({a, b})` passes the list to the implicit move constructor, if no other takes it.
        if let (Initial::Direct(_), [list]) = (initial, values.as_slice())
            && list.is_list()
            && !best.is_some_and(|constructor| self.takes_first(constructor, list))
        {
            return self.initialize(target, Initial::Copy(list.clone()));
        }
        if let Some(constructor) = best {
            let elements = values.iter_mut().zip(initial.elements().unwrap_or_default());
            for ((value, element), &ty) in elements.zip(&*self.cx.functions[constructor].parameters)
            {
                if self.cx.types.referent(ty).is_none() {
                    *value = element.by_value();
                }
            }
            return self.run_constructor(constructor, target, values);
        }
        match (initial, initial.elements()) {
            (Initial::Default, _) => self.initialize_fields(target, class, &mut &[][..]),
            _ if values.is_empty() => self.initialize_from(target, &[]),
            (_, Some(elements)) if constructors.candidates.is_empty() => {
                self.initialize_from(target, elements)
            }
            _ => {
                self.cx.reject_if(!is_opaque);
                let name = self.cx.type_name(target.ty.unqualified());
                let reason = format!(
                    "no known constructor of `{name}` takes ({})",
                    self.type_names(&values)
                );
                self.hand_over_all(&values);
                let address = self.address_of(target);
                self.unsupported(&reason, &[address]);
            }
        }
    }

    fn takes_first(&mut self, function: FunctionId, value: &Value) -> bool {
        let first = self.cx.functions[function].parameters.first().copied();
        first
            .and_then(|ty| self.cx.conversion_cost(value, ty, true))
            .is_some_and(|cost| cost < Rank::ILL_FORMED)
    }

    fn initialize_list(&mut self, target: &Value, element: Ty, list: &Value) {
        let length = self.list_length(element, list);
        let Length::Known(count) = length else { return };
        let array = self.cx.types.array(element, length);
        let array = self.construct(array, Initial::Copy(list.clone()));
        let fields = [self.loaded(&array), Value::integer(Ty::SIZE, count as i64)];
        self.initialize_from(target, &fields.map(Element::plain));
    }

    fn initialize_array(&mut self, target: &Value, element: Ty, length: Length, initial: &Initial) {
        match (initial, initial.elements(), length) {
            (_, Some(elements), _) => self.initialize_from(target, elements),
            (Initial::Default, _, Length::Known(length)) => {
                self.construct_elements(target, element, 0..length)
            }
            (Initial::Copy(source), ..) if source.ty.is(target.ty) => self.copy(target, source),
            (Initial::Direct(values), ..) if values.is_empty() => self.initialize_from(target, &[]),
            // The contents of strings and very long lists are not kept.
            _ => {}
        }
    }

    /// Initialises an aggregate from a whole braced list.
    fn initialize_from(&mut self, target: &Value, mut elements: &[Element]) {
        let count = match (self.cx.types.class(target.ty), self.cx.types.element(target.ty)) {
            (Some(class), _) if self.cx.layout(class).fields.iter().any(|it| it.bits.is_some()) => {
                u64::MAX
            }
            (Some(class), _) if !self.cx.is_union(class) => {
                self.cx.layout(class).fields.len() as u64
            }
            (_, Some((_, Length::Known(length)))) => length,
            _ => u64::MAX,
        };
        if (elements.len() as u64) < count {
            self.fill_with_zero(target);
        }
        self.take_elements(target, &mut elements);
    }

    /// Initialises the parts of an aggregate from the front of a list. The rest are already zero.
    fn take_elements(&mut self, target: &Value, elements: &mut &[Element]) {
        if let Some(class) = self.cx.types.class(target.ty) {
            return self.initialize_fields(target, class, elements);
        }
        let Some((element, Length::Known(length))) = self.cx.types.element(target.ty) else {
            return;
        };
        let size = self.cx.extent(element).size;
        for position in 0..length {
            if elements.is_empty() || !self.cx.spend(1) {
                return self.construct_elements(target, element, position..length);
            }
            let part = self.part(target, element, position.wrapping_mul(size));
            self.take_one(&part, elements);
        }
    }

    fn take_one(&mut self, part: &Value, elements: &mut &[Element]) {
        let Some(element @ Element { member, value, .. }) = elements.first() else { return };
        if member.is_none() && self.elides_braces(part.ty, value) {
            self.fill_with_zero(part);
            self.bounded(|this| this.take_elements(part, elements));
        } else {
            *elements = &elements[1..];
            let is_reference = self.cx.types.referent(part.ty).is_some();
            let value = if is_reference { value.clone() } else { element.by_value() };
            self.initialize(part, Initial::Copy(value));
        }
    }

    /// Whether a value in a list is only the first of those that initialise a part of type `ty`.
    fn elides_braces(&mut self, ty: Ty, value: &Value) -> bool {
        match self.cx.types.class(ty) {
            _ if value.is_list() || self.cx.types.is_unknown(value.ty) => false,
            Some(class) => {
                self.cx.constructors(class).is_empty()
                    && self.cx.conversion_cost(value, ty, true).is_none()
            }
            None => {
                self.cx.types.element(ty).is_some() && self.cx.types.element(value.ty).is_none()
            }
        }
    }

    fn initialize_fields(&mut self, target: &Value, class: ClassId, elements: &mut &[Element]) {
        let takes_one = self.cx.is_union(class) && !elements.is_empty();
        for field in &self.cx.layout(class).fields {
            let is_next = elements.first().is_some_and(|next| match (next.member, field.name) {
                (None, _) => true,
                (Some(named), Some(own)) if !own.is_empty() => named == own,
                (Some(named), _) => self
                    .cx
                    .types
                    .class(field.ty)
                    .is_some_and(|inner| self.cx.field(inner, named).is_some()),
            });
            if is_next {
                let part = self.field_storage(target, field);
                match elements[0].member.is_some() && elements[0].member != field.name {
                    true => self.take_elements(&part, elements),
                    false => self.take_one(&part, elements),
                }
                if takes_one {
                    break;
                }
            } else if !takes_one {
                self.initialize_by_default(target, class, field);
            }
        }
    }
}
