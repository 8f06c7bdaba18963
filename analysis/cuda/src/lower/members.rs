//! Member access and subscripts.

use gpulint_ir::{Operand, Type};
use gpulint_syntax::ast::{Expr, ExprKind};
use gpulint_syntax::{Symbol, name};

use super::value::MemoryPlace;
use super::{Lowerer, Value, ValueKind};
use crate::constants::ConstantImage;
use crate::names::Entity;
use crate::types::{ClassId, FieldLayout, Length, Ty};

/// The longest chain of overloaded `->` operators.
const MAX_ARROWS: usize = 8;

impl<'a> Lowerer<'_, 'a> {
    /// The object before a `.` or `->`.
    pub fn member_object(&mut self, expression: &'a Expr, is_arrow: bool) -> Value {
        let mut object = self.expression(expression);
        if !is_arrow {
            return object;
        }
        for _ in 0..MAX_ARROWS {
            match self.overloaded_operator(&["->"], std::slice::from_ref(&object)) {
                Some(next) => object = next,
                None => break,
            }
        }
        if self.cx.types.is_unknown(object.ty) { object } else { self.dereference(object) }
    }

    /// `*this`, for a member of `class` that is named alone.
    pub fn implicit_object(&mut self, class: ClassId) -> Value {
        let ty = self.cx.classes[class].ty;
        let object = self.this().map(|this| self.dereference(this));
        object
            .and_then(|object| self.as_base(&object, ty))
            .unwrap_or_else(|| self.cx.unreachable_variable(ty))
    }

    pub fn member_value(&mut self, object: &Value, name: Symbol) -> Value {
        let Some(class) = self.cx.types.class(object.ty) else {
            // The toolkit's narrow floats keep their bits in this member.
            if object.ty.is_narrow_float() && name == name!("__x") {
                let is_byte = self.cx.extent(object.ty).size == 1;
                return self.reinterpreted(
                    object,
                    if is_byte { Ty::UNSIGNED_CHAR } else { Ty::UNSIGNED_SHORT },
                );
            }
            return self.unknown_member(object, name);
        };
        self.cx.check_access(class, name);
        if let Some(field) = self.cx.field(class, name) {
            return self.field_value(object, &field);
        }
        if self.cx.classes[class].name == name!("__gpulint_vector")
            && let Some(index) = ["x", "y", "z", "w"].iter().position(|axis| name == *axis)
        {
            return self.subscript(object.clone(), Value::integer(Ty::INT, index as i64));
        }
        match self.cx.member(class, name) {
            Some(Entity::Value(value)) => value,
            Some(Entity::Functions(candidates)) => Value::functions(candidates.into()),
            _ => self.unknown_member(object, name),
        }
    }

    /// The storage of a field, which for a reference holds the address.
    pub fn field_storage(&mut self, object: &Value, field: &FieldLayout) -> Value {
        if field.bits.is_none() {
            return self.part(object, field.ty, field.offset);
        }
        let place = self.place_of(object);
        Value::memory(
            field.ty,
            MemoryPlace {
                offset: place.offset.wrapping_add(field.offset as i64),
                bits: field.bits,
                ..place
            },
        )
    }

    pub fn field_value(&mut self, object: &Value, field: &FieldLayout) -> Value {
        let storage = self.field_storage(object, field);
        let Some(target) = self.cx.types.referent(field.ty) else {
            return storage.declared_as(field.ty);
        };
        let address = self.read(&storage.with_type(Ty::NULL));
        self.pointed_to(target, address).declared_as(field.ty)
    }

    /// `&Class::field`, if that is what `operand` names.
    pub fn member_pointer(&mut self, operand: &'a Expr) -> Option<Value> {
        let ExprKind::Name(path) = &operand.kind else { return None };
        let Entity::Field(class) =
            (path.segments.len() > 1).then(|| self.cx.resolve_path(path))??
        else {
            return None;
        };
        let field = self.cx.field(class, path.last().name)?;
        let ty = self.cx.member_pointer_type(self.cx.classes[class].ty, field.ty)?;
        let offset = (0, Type::I64, Operand::Int(field.offset as i64));
        let image = self.cx.constants.add(ConstantImage::new(ty, vec![offset]));
        Some(Value::new(ty, ValueKind::Constant(image, 0)))
    }

    /// `object.*pointer`.
    pub fn member_through(&mut self, object: &Value, pointer: &Value) -> Option<Value> {
        let class = &self.cx.classes[self.cx.types.class(pointer.ty)?];
        let (_, arguments) =
            class.template.clone().filter(|_| class.name == name!("__member_pointer"))?;
        let object = self.as_base(object, arguments.first()?.as_type()?)?;
        let member = self.cx.types.qualified_like(arguments.get(1)?.as_type()?, object.ty);
        let offset = self.part(pointer, Ty::LONG, 0);
        let (offset, base) = (self.loaded(&offset), self.address_of(&object));
        let address = self.indexed(base, Ty::CHAR, &offset, 1)?;
        Some(self.pointed_to(member, address))
    }

    pub fn subscript(&mut self, base: Value, index: Value) -> Value {
        let operands = [base, index];
        if self.cx.types.class(operands[0].ty).is_some()
            && let Some(result) = self.overloaded_operator(&["[]"], &operands)
        {
            return result;
        }
        let [base, index] = operands.map(|operand| self.as_builtin(operand));
        let (base, index) = if base.ty.is_integer() { (index, base) } else { (base, index) };
        let index = self.loaded(&index);
        let element = match self.cx.types.element(base.ty) {
            Some((element, length)) => self.array_element(&base, element, length, &index),
            None => self.cx.types.pointee(base.ty).and_then(|element| {
                let pointer = self.read(&base);
                let address = self.indexed(pointer, element, &index, 1)?;
                Some(self.pointed_to(element, address))
            }),
        };
        element.unwrap_or_else(|| self.unknown_part(&base))
    }

    fn array_element(
        &mut self,
        array: &Value,
        element: Ty,
        length: Length,
        index: &Value,
    ) -> Option<Value> {
        if let (ValueKind::Constant(..), Some(index), Length::Known(length)) =
            (&array.kind, index.as_integer(), length)
            && (index as u64) < length
        {
            let size = self.cx.size_of(element)?;
            return Some(self.part(array, element, (index as u64).wrapping_mul(size)));
        }
        let place = self.place_of(array);
        let start = self.address(place);
        let base = self.indexed(start, element, index, 1)?;
        let step =
            (self.cx.extent(element).size as i64).wrapping_mul(index.as_integer().unwrap_or(1));
        Some(Value::memory(
            element,
            MemoryPlace {
                base,
                offset: 0,
                align: place.alignment(step),
                is_rvalue: false,
                ..place
            },
        ))
    }
}
