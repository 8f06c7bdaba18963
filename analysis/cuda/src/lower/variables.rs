//! Declarations inside functions.

use gpulint_ir::{Op, Operand, Space, Type};
use gpulint_syntax::ast::{
    Binding, Declaration, DeclarationKind, Initializer, Specifiers, TypeKind, Variable,
};
use gpulint_syntax::{Symbol, name};

use super::initializers::Initial;
use super::{Lowerer, Value, ValueKind};
use crate::context::{NO_SITE, Side};
use crate::functions::Overloads;
use crate::names::{Entity, Found, NamespaceId, Owner, ScopeKind};
use crate::templates::ResolvedArgument;
use crate::types::Ty;

impl<'a> Lowerer<'_, 'a> {
    pub fn declaration(&mut self, declaration: &'a Declaration) {
        let found = Found::new(self.cx.scope, declaration);
        if let Some(enumeration) = found.enumeration().filter(|enumeration| !enumeration.is_scoped)
        {
            let id = self.cx.declare_enum(enumeration);
            for (identifier, _) in &enumeration.enumerators {
                let value =
                    self.cx.enumerator(id, identifier.name).unwrap_or_else(Value::unevaluated);
                self.cx.bind(identifier.name, Entity::Value(value));
            }
        }
        match found.kind {
            DeclarationKind::Variable(variable) => self.local_variable(variable),
            DeclarationKind::Binding(binding) => {
                let initial = self.initial(binding.initializer.as_ref());
                self.bind_parts(binding, initial.single());
            }
            DeclarationKind::UsingNamespace(path) => {
                if let Some(Entity::Namespace(namespace)) = self.cx.resolve_path(path) {
                    self.cx.scope =
                        self.cx.scopes.push(self.cx.scope, ScopeKind::UsingNamespace(namespace));
                }
            }
            DeclarationKind::Error => _ = self.syntax_error(),
            DeclarationKind::StaticAssert(condition) => self.check_assertion(condition),
            DeclarationKind::Function(_) => {}
            _ => {
                let Some(name) = found.name() else { return };
                if let Some(entity) = self.cx.entity_of(Owner::Function, name, &[found]) {
                    self.cx.bind(name, entity);
                }
            }
        }
    }

    /// The entity for a value that a local name stands for.
    pub fn local_entity(&mut self, value: Value) -> Entity {
        match value.is_constant() {
            true => Entity::Value(value),
            false if self.cx.is_empty_class(value.ty) => {
                Entity::Value(Value::empty(value.ty).declared_as(value.declared))
            }
            false => Entity::Local(value, self.body.id),
        }
    }

    pub fn local_variable(&mut self, variable: &'a Variable) {
        if self.is_misparsed_expression(variable) {
            self.syntax_error();
            return;
        }
        let storage =
            Specifiers::STATIC | Specifiers::EXTERN | Specifiers::SHARED | Specifiers::CONSTANT;
        let fixed = match variable.specifiers {
            specifiers if specifiers.has(storage) => Some(self.cx.static_value(variable)),
            specifiers if specifiers.has(Specifiers::CONSTEXPR) => {
                self.cx.constant_variable(variable).1
            }
            _ => None,
        };
        if let Some(value) = fixed {
            self.require_known_type(value.ty, variable);
            // A static that nothing reads may be there for its initialiser, which naming it links.
            if let ValueKind::Memory(place) = value.kind
                && self.cx.side == Side::Host
                && variable.initializer.is_some()
            {
                self.body.define(Type::Pointer, |to| Op::Move { to, from: place.base });
            }
            let ty = value.ty;
            return self
                .bind_variable(variable.name.last().name, Entity::Value(value.declared_as(ty)));
        }
        self.automatic_variable(variable);
    }

    /// Whether it is like `f(*p)[0] = x;`, which only lookup can tell from a declaration.
    fn is_misparsed_expression(&mut self, variable: &'a Variable) -> bool {
        let mut ty = &variable.ty;
        while let TypeKind::Pointer(inner)
        | TypeKind::Reference(inner)
        | TypeKind::Array(inner, _) = &ty.kind
        {
            ty = inner;
        }
        let is_indirect = matches!(variable.ty.kind, TypeKind::Pointer(_) | TypeKind::Reference(_));
        is_indirect && !self.cx.reads_as_type(ty)
    }

    /// Declares a variable as if it were neither static nor constant.
    pub fn automatic_variable(&mut self, variable: &'a Variable) {
        let mark = self.body.register_mark();
        let is_reference =
            matches!(variable.ty.kind, TypeKind::Reference(_) | TypeKind::RvalueReference(_));
        // A pointer's initialiser may name it, as in `sizeof(*p)`.
        if let (TypeKind::Pointer(_), Some(_)) = (&variable.ty.kind, &variable.initializer) {
            let ty = self.cx.resolve_type(&variable.ty);
            if !self.cx.types.is_dependent(ty) {
                self.cx.bind(
                    variable.name.last().name,
                    Entity::Value(self.cx.unreachable_variable(ty)),
                );
            }
        }
        let initial = match &variable.initializer {
            Some(Initializer::Assign(value)) if is_reference => Initial::Copy(self.lvalue(value)),
            Some(Initializer::Assign(value)) if variable.ty.kind == TypeKind::DecltypeAuto => {
                Initial::Copy(self.with_declared_type(value))
            }
            initializer => self.initial(initializer.as_ref()),
        };
        self.define_variable(variable, initial, mark);
    }

    /// Says so on the device, if a variable's size is not known and no other code will say it.
    fn require_known_type(&mut self, ty: Ty, variable: &Variable) {
        let is_shared = variable.specifiers.has(Specifiers::SHARED);
        if self.cx.side == Side::Device
            && variable.initializer.is_none()
            && !variable.specifiers.has(Specifiers::EXTERN)
            && (self.cx.types.is_unknown(ty) || (is_shared && self.cx.size_of(ty).is_none()))
        {
            let site = self.cx.site(variable.declarator);
            self.at(site, |this| this.unknown_type_used(ty, &[]));
        }
    }

    /// Declares a variable whose initialiser has been evaluated, using the registers from `mark` on.
    pub fn define_variable(&mut self, variable: &'a Variable, initial: Initial, mark: usize) {
        let name = variable.name.last().name;
        let ty = self.initialized_type(&variable.ty, &initial);
        let ty = self.cx.types.qualified(ty, variable.specifiers.has(Specifiers::CONSTEXPR), false);
        self.require_known_type(ty, variable);
        let site = self.cx.site(variable.declarator);
        let value = self.at(site, |this| match this.cx.types.referent(ty) {
            Some(target) => {
                let referred = this.referred(&initial.single(), target);
                this.pinned(referred, mark)
            }
            None if this.cx.types.is_aggregate(ty) => {
                this.aggregate_variable(variable, ty, initial)
            }
            None => {
                let operand = this.initial_scalar(ty, &initial);
                this.scalar_variable(name, ty, operand, mark)
            }
        });
        if self.cx.types.is_aggregate(ty) {
            self.destroy_later(&value);
        }
        self.at(site, |this| this.check_class_assertions(ty));
        let entity = self.local_entity(value.at(NO_SITE).declared_as(ty));
        self.bind_variable(name, entity);
    }

    /// Binds a name, or the members of a union that has none.
    fn bind_variable(&mut self, name: Symbol, entity: Entity) {
        let anonymous = name.is_empty().then(|| self.variable(&entity)).flatten();
        let Some((class, whole)) =
            anonymous.and_then(|whole| Some((self.cx.types.class(whole.ty)?, whole)))
        else {
            return self.cx.bind(name, entity);
        };
        for field in &self.cx.layout(class).fields {
            let part = self.field_storage(&whole, field);
            let part = match entity {
                Entity::Local(_, body) => Entity::Local(part, body),
                _ => Entity::Value(part),
            };
            self.bind_variable(field.name.unwrap_or(name), part);
        }
    }

    pub fn scalar_variable(
        &mut self,
        name: Symbol,
        ty: Ty,
        operand: Option<Operand>,
        mark: usize,
    ) -> Value {
        let ir = self.cx.types.ir(ty);
        let register = match operand.map(|operand| Value::scalar(ty, operand)) {
            Some(constant) if ty.is_const && constant.is_constant() => return constant,
            Some(value) => self.body.own_register(value.operand(), ir, mark),
            None => self.body.builder.register(ir),
        };
        if !self.cx.in_prelude() {
            self.body.name_register(register, &name);
        }
        Value::new(ty, ValueKind::Variable(register))
    }

    /// What a reference keeps: the same value, but safe from later changes to the variables in it.
    fn pinned(&mut self, mut value: Value, mark: usize) -> Value {
        let (operand, ty) = match &mut value.kind {
            ValueKind::Memory(place) => (&mut place.base, Type::Pointer),
            ValueKind::Scalar(operand) => (operand, self.cx.types.ir(value.ty)),
            _ => return value,
        };
        if let Operand::Register(_) = operand {
            *operand = self.body.own_register(*operand, ty, mark).into();
        }
        value.with_category(false)
    }

    fn aggregate_variable(&mut self, variable: &'a Variable, ty: Ty, initial: Initial) -> Value {
        let source = initial.only().filter(|source| source.ty.is(ty));
        if let Some(constant) = source.filter(|source| ty.is_const && source.is_constant()) {
            return constant.clone().with_type(ty);
        }
        if self.cx.is_empty_class(ty) {
            return self.construct(ty, initial).with_type(ty);
        }
        let object = self.cx.variable_object(variable, Space::Local, ty);
        if let Some(id) = source.and_then(|source| self.as_temporary(source))
            && self.cx.objects[id.index()].object.size == object.size
        {
            self.cx.objects[id.index()].object = object;
            return Value::memory(ty, self.cx.object_place(id, ty));
        }
        let id = self.add_own_object(object);
        let value = Value::memory(ty, self.cx.object_place(id, ty));
        self.initialize(&value, initial);
        value
    }

    /// `auto [a, b] = value`.
    pub fn bind_parts(&mut self, binding: &'a Binding, value: Value) {
        let is_copy =
            matches!(binding.ty.kind, TypeKind::Auto) && self.cx.types.is_aggregate(value.ty);
        let whole = if is_copy { self.converted(&value, value.ty) } else { value };
        let whole = self.pinned(whole, self.body.register_mark());
        let mut parts = Vec::new();
        match self.is_tuple_like(whole.ty) {
            // `decltype` of such a name is the element's type, and not the reference that `get` returns.
            true => parts.extend((0..binding.names.len()).map(|index| {
                let element = self.tuple_element(&whole, index);
                let ty = element.ty;
                element.declared_as(ty)
            })),
            false => self.push_parts(&whole, binding.names.len(), &mut parts),
        }
        let mut parts = (parts.len() == binding.names.len()).then(|| parts.into_iter());
        for identifier in &binding.names {
            let part = parts.as_mut().and_then(Iterator::next).unwrap_or_else(|| {
                let site = self.cx.site(identifier.range);
                self.at(site, |this| this.unknown_part(&whole))
            });
            let entity = self.local_entity(part);
            self.cx.bind(identifier.name, entity);
        }
    }

    /// Whether it is a class of the user's for which `std::tuple_size` is defined.
    fn is_tuple_like(&mut self, ty: Ty) -> bool {
        let mut size = || {
            self.cx.types.class(ty).filter(|&class| !self.cx.is_prelude_class(class))?;
            let Entity::Namespace(standard) =
                self.cx.lookup_in_namespace(NamespaceId::GLOBAL, name!("std"))?
            else {
                return None;
            };
            let Entity::Template(size) =
                self.cx.lookup_in_namespace(standard, name!("tuple_size"))?
            else {
                return None;
            };
            let Entity::Type(size) = self
                .cx
                .instantiate_template(size, vec![ResolvedArgument::Type(ty.unqualified())])?
            else {
                return None;
            };
            self.cx.class_definition(self.cx.types.class(size)?)
        };
        size().is_some()
    }

    /// `whole.get<index>()`, or else `get<index>(whole)`.
    fn tuple_element(&mut self, whole: &Value, index: usize) -> Value {
        let explicit = Some([ResolvedArgument::integer(index as i64)].into());
        let member =
            self.cx.types.class(whole.ty).and_then(|class| self.cx.member(class, name!("get")));
        if let Some(Entity::Functions(candidates)) = member {
            return self.call_overloads(
                &Overloads { candidates, explicit },
                Some(whole),
                Vec::new(),
            );
        }
        let mut free = Vec::new();
        self.cx.add_associated(whole.ty, name!("get"), &mut free);
        self.call_overloads(
            &Overloads { candidates: free.into(), explicit },
            None,
            vec![whole.clone()],
        )
    }

    /// The elements of an array, or the members of a class. The prelude's arrays and tuples keep
    /// theirs in a last member.
    fn push_parts(&mut self, whole: &Value, wanted: usize, parts: &mut Vec<Value>) {
        if let Some((element, _)) = self.cx.types.element(whole.ty) {
            let size = self.cx.extent(element).size;
            return parts
                .extend((0..wanted as u64).map(|index| self.part(whole, element, index * size)));
        }
        let Some(class) = self.cx.types.class(whole.ty) else { return };
        let (layout, name) = (self.cx.layout(class), self.cx.classes[class].name);
        for (position, field) in layout.fields.iter().enumerate() {
            let part = self.field_value(whole, field);
            let is_tail = self.cx.is_prelude_class(class) && position + 1 == layout.fields.len();
            let is_tuple = self
                .cx
                .types
                .class(part.ty)
                .is_some_and(|inner| self.cx.classes[inner].name == name);
            if field.name.is_none()
                || (is_tail && (is_tuple || self.cx.types.element(part.ty).is_some()))
            {
                self.push_parts(&part, wanted.saturating_sub(position), parts);
            } else {
                parts.push(part);
            }
        }
    }
}
