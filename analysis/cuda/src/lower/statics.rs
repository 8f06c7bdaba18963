//! The objects of a program, variables with static storage, and named constants.

use std::rc::Rc;

use gpulint_ir::{Dimension, Function, Object, ObjectId, Operand, SiteId, Space};
use gpulint_syntax::ast::{Expr, ExprKind, Initializer, Specifiers, TypeKind, Variable};

use super::initializers::Initial;
use super::value::MemoryPlace;
use super::{Body, Lowerer, Value, ValueKind};
use crate::constants::{ConstantImage, ImageId};
use crate::context::{Context, NO_SITE, Side};
use crate::names::{Entity, Scope};
use crate::types::{Length, Ty};

pub struct Storage<'a> {
    pub object: Object,
    /// The declaration that gives a static object its first value, and its type.
    pub initializer: Option<(Scope, &'a Variable, Ty)>,
}

/// The number of elements of a list that the parser did not keep.
fn elided_count(variable: &Variable) -> Option<u64> {
    let (Initializer::Braces(elements)
    | Initializer::Assign(Expr { kind: ExprKind::List(elements), .. })) =
        variable.initializer.as_ref()?
    else {
        return None;
    };
    match elements.first()?.kind {
        ExprKind::Elided { count } => Some(count),
        _ => None,
    }
}

impl<'a> Context<'a> {
    /// The type of a variable, and its value if it is `const` and that value is a constant.
    pub fn constant_variable(&mut self, variable: &'a Variable) -> (Ty, Option<Value>) {
        let is_constexpr = variable.specifiers.has(Specifiers::CONSTEXPR);
        let written = self.resolve_type(&variable.ty);
        let written =
            self.types.qualified(self.types.without_reference(written), is_constexpr, false);
        let lacks_length = matches!(variable.ty.kind, TypeKind::Array(_, None));
        match (elided_count(variable), self.types.element(written)) {
            (Some(count), Some((element, _))) if lacks_length => {
                return (self.types.array(element, Length::Known(count)), None);
            }
            (Some(_), _) => return (written, None),
            _ => {}
        }
        let is_constant = written.is_const
            && !written.is_volatile
            && (variable.initializer.is_some() || is_constexpr);
        let is_complete = !self.types.is_unknown(written) && !lacks_length;
        if !is_constant && is_complete {
            return (written, None);
        }
        self.scratch(|this| {
            let initial = this.initial(variable.initializer.as_ref());
            let ty =
                if is_complete { written } else { this.initialized_type(&variable.ty, &initial) };
            let ty =
                this.cx.types.qualified(this.cx.types.without_reference(ty), is_constexpr, false);
            let value = match initial.only() {
                _ if !is_constant && !this.cx.is_empty_class(ty) => return (ty, None),
                Some(only) if only.ty.is(ty) => only.clone(),
                // A constant of an unknown type still has its value.
                Some(only) if this.cx.types.is_unknown(ty) && only.ty.is_arithmetic() => {
                    return (ty, this.evaluate(only.clone()));
                }
                _ if this.cx.types.is_aggregate(ty) => this.construct(ty, initial),
                _ => {
                    Value::scalar(ty, this.initial_scalar(ty, &initial).unwrap_or(Operand::Unknown))
                }
            };
            (
                ty,
                this.evaluate(value)
                    .map(|value| this.named_constant(variable, value.with_type(ty))),
            )
        })
    }

    pub fn static_variable(&mut self, scope: Scope, variable: &'a Variable) -> Entity {
        Entity::Value(self.within(scope, |this| this.static_value(variable)))
    }

    /// A static member that another unit may define, and so give any value.
    pub fn foreign_variable(&mut self, variable: &'a Variable) -> Value {
        let value = self.static_value(variable);
        if let ValueKind::Memory(place) = value.kind
            && let Operand::Object(id) = place.base
            && !variable.specifiers.has(Specifiers::INLINE)
        {
            self.objects[id.index()].initializer = None;
        }
        value
    }

    pub fn static_value(&mut self, variable: &'a Variable) -> Value {
        let specifiers = variable.specifiers;
        let (ty, constant) = self.constant_variable(variable);
        let is_constexpr = specifiers.has(Specifiers::CONSTEXPR);
        let is_placed = !is_constexpr || specifiers.has(Specifiers::DEVICE | Specifiers::CONSTANT);
        let image = match constant {
            Some(Value { kind: ValueKind::Constant(image, 0), .. })
                if is_placed && image != ImageId::EMPTY =>
            {
                Some(image)
            }
            Some(value) => return value,
            None if is_constexpr && !self.types.is_aggregate(ty) => {
                return Value::unevaluated().with_type(ty);
            }
            None => None,
        };
        let space = match specifiers {
            _ if specifiers.has(Specifiers::SHARED) => Space::Shared,
            _ if specifiers.has(Specifiers::CONSTANT) => Space::Constant,
            _ => Space::Global,
        };
        let mut object = self.variable_object(variable, space, ty);
        if space == Space::Shared && specifiers.has(Specifiers::EXTERN) {
            (object.size, object.is_dynamic) = (None, true);
            object.dimensions.clear();
        }
        let id = self.add_object(object);
        let is_defined = !specifiers.has(Specifiers::EXTERN) || variable.initializer.is_some();
        if space != Space::Shared && is_defined && elided_count(variable).is_none() {
            self.objects[id.index()].initializer = Some((self.scope, variable, ty));
        }
        let Some(image) = image else { return Value::memory(ty, self.object_place(id, ty)) };
        self.constants.images[image.index()].home = Some(id);
        Value::new(ty, ValueKind::Constant(image, 0))
    }

    /// The function that gives a static object its first value, where that value can be relied on.
    pub fn object_initializer(&mut self, id: ObjectId) -> Option<Rc<Function>> {
        let Storage { object, initializer } = &self.objects[id.index()];
        // The host may overwrite a device variable before any launch.
        let (scope, variable, ty) =
            initializer.filter(|_| self.side == Side::Host || object.is_const)?;
        let (name, site) = (object.name.clone(), object.site);
        let body = Body::new(self.next_body(), name, site, Vec::new());
        Some(self.build(body, scope, |this| {
            let target = Value::memory(ty.unqualified(), this.cx.object_place(id, ty));
            let initial = this.initial(variable.initializer.as_ref());
            if let Initial::Default = initial {
                this.fill_with_zero(&target);
            }
            this.initialize(&target, initial);
        }))
    }

    /// Describes an object of this type.
    pub fn object_of(&mut self, name: &str, site: SiteId, space: Space, ty: Ty) -> Object {
        let extent = self.extent(ty);
        // The size of a thread's own struct prices no access, so an estimate will do.
        let is_sized =
            extent.is_exact || (space == Space::Local && self.types.element(ty).is_none());
        let mut object =
            Object::new(name.into(), site, space, is_sized.then_some(extent.size), extent.align);
        object.element_size = self.extent(self.types.innermost(ty)).size;
        object
    }

    pub fn add_object(&mut self, object: Object) -> ObjectId {
        self.objects.push(Storage { object, initializer: None });
        ObjectId::new(self.objects.len() - 1)
    }

    pub fn object_place(&mut self, object: ObjectId, ty: Ty) -> MemoryPlace {
        let enclosing = self.extent(ty).align;
        let Object { align, space, .. } = self.objects[object.index()].object;
        MemoryPlace {
            enclosing,
            is_local: space == Space::Local,
            ..MemoryPlace::new(Operand::Object(object), align)
        }
    }

    /// A variable whose type is known but that the current body cannot reach.
    pub fn unreachable_variable(&self, ty: Ty) -> Value {
        Value::memory(self.types.without_reference(ty), MemoryPlace::local(Operand::Unknown, 1))
    }

    /// Describes the object of a declared variable.
    pub fn variable_object(&mut self, variable: &'a Variable, space: Space, mut ty: Ty) -> Object {
        let site = self.site(variable.declarator);
        let mut object = self.object_of(&variable.name.last().name, site, space, ty);
        object.align = object.align.max(self.stated_alignment(&variable.attributes));
        object.align = object.align.max(self.alias_alignment(&variable.ty, ty).unwrap_or(1));
        object.is_const = ty.is_const && space != Space::Local;
        if let Some(class) =
            self.types.class(ty).filter(|_| space == Space::Shared && object.size.is_some())
        {
            object.members = self.data_members(class);
        }
        let mut syntax = &variable.ty;
        while let (Some((element, Length::Known(length))), Some(_)) =
            (self.types.element(ty), object.size)
        {
            let mut site = NO_SITE;
            if let TypeKind::Array(inner, bound) = &syntax.kind {
                site = bound.as_ref().map_or(NO_SITE, |bound| self.site(bound.range));
                syntax = inner;
            }
            object.dimensions.push(Dimension { length, site });
            ty = element;
        }
        object
    }
}

impl Lowerer<'_, '_> {
    /// Gives a constant aggregate an image of its own, under the variable's name.
    fn named_constant(&mut self, variable: &Variable, value: Value) -> Value {
        match value.kind {
            ValueKind::Constant(id, offset) if id != ImageId::EMPTY => {
                let (name, site) =
                    (variable.name.last().name.as_str().into(), self.cx.site(variable.declarator));
                let image = ConstantImage {
                    name,
                    site,
                    home: None,
                    ..self.cx.constants.images[id.index()].clone()
                };
                Value::new(value.ty, ValueKind::Constant(self.cx.constants.add(image), offset))
            }
            _ => value.at(NO_SITE),
        }
    }
}
