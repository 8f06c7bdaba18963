//! The walk over expressions, with literals and names.

use std::rc::Rc;

use gpulint_ir::{Object, Op, Operand, Space, Special, Terminator, Type};
use gpulint_syntax::ast::{
    BinaryOperator, Expr, ExprKind, Initializer, IntegerLiteral, Path, Segment, TemplateArgument,
    UnaryOperator,
};
use gpulint_syntax::name;

use super::{Element, Lowerer, Value, ValueKind};
use crate::context::{Context, NO_SITE, Side};
use crate::functions::{OverloadId, Overloads};
use crate::names::Entity;
use crate::types::{Length, Ty, path_name};

impl<'a> Lowerer<'_, 'a> {
    pub fn expression(&mut self, expression: &'a Expr) -> Value {
        if let ExprKind::Paren(inner) | ExprKind::Pack(inner) = &expression.kind {
            return self.expression(inner);
        }
        let site = self.cx.site(expression.range);
        let value = self.at(site, |this| {
            this.bounded(|this| this.expression_kind(expression))
                .unwrap_or_else(|| this.too_complex())
        });
        // The prelude passes on the user's lvalue, whose own site is the better one.
        if value.site != NO_SITE && self.cx.in_prelude() { value } else { value.at(site) }
    }

    /// The values of a list of arguments, with packs expanded.
    pub fn expressions(&mut self, list: &'a [Expr]) -> Vec<Value> {
        let mut values = Vec::with_capacity(list.len());
        for expression in list {
            match &expression.kind {
                ExprKind::Pack(pattern) => {
                    values.extend(self.expand(|this| this.expression(pattern)))
                }
                ExprKind::Call(callee, operands)
                    if let Some(comparisons) = self.misparsed_comparisons(callee, operands) =>
                {
                    values.extend(comparisons)
                }
                _ => values.push(self.expression(expression)),
            }
        }
        values
    }

    /// The arguments `a < b, c > (d)`, which were read as one call, if `a` is a variable.
    fn misparsed_comparisons(
        &mut self,
        callee: &'a Expr,
        operands: &'a [Expr],
    ) -> Option<Vec<Value>> {
        let (ExprKind::Name(path), [last]) = (&callee.kind, operands) else { return None };
        let [Segment { name, arguments: Some(parts) }] = &path.segments[..] else { return None };
        let first =
            (parts.len() > 1).then(|| self.cx.lookup(*name))?.and_then(|it| self.variable(&it))?;
        let parts = parts.iter().map(|part| match part {
            TemplateArgument::Value(value) => Some(self.expression(value)),
            TemplateArgument::Ambiguous(_, value) => Some(self.expression(value)),
            TemplateArgument::Type(_) => None,
        });
        let mut values = parts.collect::<Option<Vec<_>>>()?;
        values[0] = self.binary(BinaryOperator::Less, first, values[0].clone());
        let (left, right) = (values.pop()?, self.expression(last));
        values.push(self.binary(BinaryOperator::Greater, left, right));
        Some(values)
    }

    fn expression_kind(&mut self, expression: &'a Expr) -> Value {
        match &expression.kind {
            ExprKind::Integer(literal) => integer_literal(literal),
            ExprKind::Float { value, is_single: true } => {
                Value::scalar(Ty::FLOAT, Operand::float((*value as f32).into()))
            }
            ExprKind::Float { value, .. } => Value::scalar(Ty::DOUBLE, Operand::float(*value)),
            ExprKind::Bool(value) => Value::boolean(*value),
            ExprKind::Char(code) => self.cx.scalar(Ty::CHAR, Operand::Int((*code).into())),
            ExprKind::String(text) => self.string(text.len() as u64 + 1),
            ExprKind::Nullptr => Value::integer(Ty::NULL, 0),
            ExprKind::Line => Value::integer(Ty::INT, 0),
            ExprKind::This => {
                self.this().unwrap_or_else(|| self.unsupported("`this` has no object", &[]))
            }
            ExprKind::Name(path) => {
                let entity = self.cx.resolve_path(path);
                self.named(path, entity)
            }
            ExprKind::Paren(inner) | ExprKind::Pack(inner) | ExprKind::Designated(_, inner) => {
                self.expression(inner)
            }
            ExprKind::Unary(UnaryOperator::AddressOf, operand)
                if let Some(pointer) = self.member_pointer(operand) =>
            {
                pointer
            }
            ExprKind::MemberThrough { object, pointer, is_arrow } => {
                let (object, pointer) =
                    (self.member_object(object, *is_arrow), self.expression(pointer));
                self.member_through(&object, &pointer).unwrap_or_else(|| {
                    self.unsupported("a pointer to a method is not followed", &[])
                })
            }
            ExprKind::Requires(requires) => match self.cx.meets_requirements(requires) {
                Some(holds) => Value::boolean(holds),
                None => {
                    self.unsupported_as(Ty::BOOL, "a `requires` expression is not understood", &[])
                }
            },
            ExprKind::Noexcept(operand) => self.cx.scratch(|this| {
                this.body.may_throw = Some(false);
                this.expression(operand);
                Value::boolean(this.body.may_throw == Some(false))
            }),
            ExprKind::Unary(op, operand) => {
                let operand = match op {
                    UnaryOperator::AddressOf => self.lvalue(operand),
                    _ => self.expression(operand),
                };
                self.unary(*op, operand)
            }
            ExprKind::Binary(op, left, right) => self.binary_expression(*op, left, right),
            ExprKind::Assign(op, target, source) => {
                let source = self.expression(source);
                let source = self.read_early(source);
                let target = self.lvalue(target);
                self.assign(*op, target, source)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, [then, otherwise], false)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments),
            ExprKind::Launch(launch) => self.launch_expression(launch),
            ExprKind::Index(base, index) => {
                let (base, index) = (self.expression(base), self.expression(index));
                self.subscript(base, index)
            }
            ExprKind::Member { object, member, is_arrow } => {
                let is_result = is_part_of_result(object);
                let object = self.member_object(object, *is_arrow);
                let value = self.member_value(&object, member.last().name);
                // Programs keep the device's properties in tables of their own.
                let is_warp_size = matches!(member.last().name.as_str(), "warp_size" | "warpSize");
                if self.cx.side == Side::Host && is_result && is_warp_size && !value.is_local() {
                    return self.target_warp_size(value);
                }
                value
            }
            ExprKind::Cast(kind, ty, operand) => {
                let (ty, operand) = (self.cx.resolve_type(ty), self.expression(operand));
                self.cast(*kind, operand, ty)
            }
            ExprKind::Construct(ty, initializer) => {
                let initial = self.initial(Some(initializer));
                let ty = self.initialized_type(ty, &initial);
                self.construct_explicitly(ty, initial)
            }
            ExprKind::List(elements) => self.list(elements),
            ExprKind::Sizeof(operand) => self.measure(operand, Context::size_of),
            ExprKind::Alignof(operand) => self.measure(operand, |cx, ty| {
                let stated = match &**operand {
                    TemplateArgument::Type(syntax) => cx.alias_alignment(syntax, ty),
                    TemplateArgument::Ambiguous(syntax, _) => cx.alias_alignment(syntax, ty),
                    TemplateArgument::Value(_) => None,
                };
                cx.size_of(ty).map(|_| stated.unwrap_or(cx.extent(ty).align).into())
            }),
            ExprKind::SizeofPack(name) => match self.cx.pack_length(*name) {
                Some(length) => Value::integer(Ty::SIZE, length as i64),
                None => self.unsupported_as(Ty::SIZE, &format!("`{name}` is no known pack"), &[]),
            },
            ExprKind::Offsetof(ty, name) => {
                let ty = self.cx.resolve_type(ty);
                let field = self.cx.types.class(ty).and_then(|class| self.cx.field(class, *name));
                let offset = self.cx.size_of(ty).and(field).map(|field| field.offset);
                self.measured(ty, offset)
            }
            ExprKind::Fold { operator, left, right } => {
                self.fold(*operator, [left.as_deref(), right.as_deref()])
            }
            ExprKind::Lambda(lambda) => self.lambda(lambda, expression.range),
            ExprKind::New { placement, ty, initializer } => {
                self.allocate(placement, ty, initializer.as_deref())
            }
            ExprKind::Delete(pointer) => {
                let pointer = self.expression(pointer);
                self.library_call("operator delete", &[pointer], Ty::VOID)
            }
            ExprKind::Throw(_) => {
                self.body.leave(Terminator::Exit);
                Value::void()
            }
            ExprKind::Statements(block) => self.statement_expression(block),
            ExprKind::Elided { .. } => self.unsupported("a very long list is not read", &[]),
            ExprKind::Error => self.syntax_error(),
        }
    }

    /// Like [`Self::expression`], where a `?:` must choose between places and not their values.
    pub fn lvalue(&mut self, expression: &'a Expr) -> Value {
        match &expression.kind {
            ExprKind::Paren(inner) => self.lvalue(inner),
            ExprKind::Conditional(condition, then, otherwise) => {
                let site = self.cx.site(expression.range);
                self.at(site, |this| this.conditional(condition, [then, otherwise], true)).at(site)
            }
            _ => self.expression(expression),
        }
    }

    /// Loads a scalar now, before a later operand can change it or pass a barrier.
    fn read_early(&mut self, value: Value) -> Value {
        match value.kind {
            ValueKind::Memory(_) if !self.cx.types.is_aggregate(value.ty) => self.loaded(&value),
            _ => value,
        }
    }

    fn binary_expression(&mut self, op: BinaryOperator, left: &'a Expr, right: &'a Expr) -> Value {
        if matches!(op, BinaryOperator::And | BinaryOperator::Or) {
            let left = self.expression(left);
            return self.logical(op, left, &|this| this.expression(right));
        }
        if let Some(ty) = self.parenthesized_type(left)
            && let Some(cast) = self.misparsed_cast(ty, op, right)
        {
            return cast;
        }
        let left = self.expression(left);
        let left = if op == BinaryOperator::Comma { left } else { self.read_early(left) };
        let right = self.expression(right);
        self.binary(op, left, right)
    }

    pub fn list(&mut self, elements: &'a [Expr]) -> Value {
        let mut list = Vec::with_capacity(elements.len());
        let mut held = 0;
        for element in elements {
            if held < list.len() && may_write(element) {
                list[held..].iter_mut().for_each(|earlier| self.hold(earlier));
                held = list.len();
            }
            for value in self.expressions(std::slice::from_ref(element)) {
                list.push(match &element.kind {
                    ExprKind::Designated(designators, _) => {
                        match Element::designated(designators, value) {
                            Some(element) => element,
                            None => {
                                return self.unsupported("an array has designated elements", &[]);
                            }
                        }
                    }
                    ExprKind::Elided { .. } => return value,
                    _ => Element::plain(value),
                });
            }
        }
        Value::list(list.into())
    }

    /// Reads the variables of an element now. Other memory is left, since a load of it has a cost,
    /// and the element may yet turn out to bind a reference.
    fn hold(&mut self, element: &mut Element) {
        let ty = element.value.ty;
        match &mut element.value.kind {
            ValueKind::List(inner) => Rc::make_mut(inner).iter_mut().for_each(|it| self.hold(it)),
            _ if self.cx.types.is_aggregate(ty) || self.cx.types.is_unknown(ty) => {}
            &mut ValueKind::Variable(register) => {
                let copy = self.body.copy_to_register(register.into(), self.cx.types.ir(ty));
                element.held.get_or_insert(copy.into());
            }
            ValueKind::Memory(place) if place.is_local => {
                let loaded = self.read(&element.value);
                element.held.get_or_insert(loaded);
            }
            _ => {}
        }
    }

    /// Every string is the same object: its text matters to no analysis, and may be a file's name.
    fn string(&mut self, length: u64) -> Value {
        let object = self.cx.constants.string.unwrap_or_else(|| {
            let object = Object::new("string literal".into(), NO_SITE, Space::Global, None, 1);
            self.add_own_object(Object { is_const: true, ..object })
        });
        self.cx.constants.string = Some(object);
        let ty = self.cx.types.array(Ty::CHAR.as_const(), Length::Known(length));
        self.pointed_to(ty, Operand::Object(object))
    }

    pub fn this(&self) -> Option<Value> {
        self.variable(self.cx.scopes.binding(self.cx.scope, name!("this"))?)
    }

    /// The value of an entity that is a constant or a variable.
    pub fn variable(&self, entity: &Entity) -> Option<Value> {
        match entity {
            Entity::Local(value, body) if *body != self.body.id => {
                Some(self.cx.unreachable_variable(value.ty).declared_as(value.declared))
            }
            Entity::Local(value, _) | Entity::Value(value) => Some(value.clone()),
            _ => None,
        }
    }

    /// The value of a path that was resolved to `entity`.
    pub fn named(&mut self, path: &'a Path, entity: Option<Entity>) -> Value {
        match entity {
            Some(Entity::Value(Value {
                ty, kind: ValueKind::Scalar(Operand::Unknown), ..
            })) => self.unknown_constant(ty, &path_name(path)),
            Some(Entity::Functions(candidates)) => {
                Value::functions(self.overloads(candidates, path))
            }
            Some(Entity::Field(class)) => {
                let object = self.implicit_object(class);
                self.member_value(&object, path.last().name)
            }
            _ => (entity.and_then(|entity| self.variable(&entity)))
                .or_else(|| self.builtin_variable(path))
                .unwrap_or_else(|| self.undeclared(&path_name(path))),
        }
    }

    pub fn overloads(&mut self, candidates: Rc<[OverloadId]>, path: &'a Path) -> Overloads {
        let explicit = path.last().arguments.as_deref();
        Overloads {
            candidates,
            explicit: explicit.map(|list| self.cx.template_arguments(list).into()),
        }
    }

    fn target_warp_size(&mut self, otherwise: Value) -> Value {
        match self.cx.lookup(name!("__warp_size")) {
            Some(Entity::Value(size)) if otherwise.ty.is_integer() => size.with_type(otherwise.ty),
            _ => otherwise,
        }
    }

    fn builtin_variable(&mut self, path: &Path) -> Option<Value> {
        let (axes, ty): (fn(u8) -> Special, _) = match path.last().name.as_str() {
            "threadIdx" => (Special::ThreadIndex, name!("uint3")),
            "blockIdx" => (Special::BlockIndex, name!("uint3")),
            "blockDim" => (Special::BlockSize, name!("dim3")),
            "gridDim" => (Special::GridSize, name!("dim3")),
            "warpSize" => {
                let size =
                    self.body.define(Type::I32, |to| Op::Special { to, which: Special::WarpSize });
                return Some(Value::scalar(Ty::INT, size));
            }
            _ => return None,
        };
        Some(Value::new(self.cx.global_type(ty)?.as_const(), ValueKind::Axes(axes)))
    }

    fn measure(
        &mut self,
        operand: &'a TemplateArgument,
        measure: impl FnOnce(&mut Context<'a>, Ty) -> Option<u64>,
    ) -> Value {
        let ty = match operand {
            TemplateArgument::Type(ty) => self.cx.resolve_type(ty),
            TemplateArgument::Ambiguous(ty, _) if self.cx.reads_as_type(ty) => {
                self.cx.resolve_type(ty)
            }
            TemplateArgument::Ambiguous(_, value) => {
                self.cx.scratch(|this| this.expression(value).ty)
            }
            TemplateArgument::Value(value) => self.cx.scratch(|this| this.expression(value).ty),
        };
        let ty = self.cx.types.without_reference(ty);
        let bytes = measure(self.cx, ty);
        self.measured(ty, bytes)
    }

    fn measured(&mut self, ty: Ty, bytes: Option<u64>) -> Value {
        match bytes {
            Some(bytes) => Value::integer(Ty::SIZE, bytes as i64),
            None => self.unknown_type_used(ty, &[]).with_type(Ty::SIZE),
        }
    }

    /// Reads a pattern for each of its [`Context::expansions`].
    pub fn expand<T>(&mut self, mut read: impl FnMut(&mut Lowerer<'_, 'a>) -> T) -> Vec<T> {
        let elements = self.cx.expansions(&mut read).into_iter();
        elements.map(|element| self.for_element(element, &mut read)).collect()
    }
}

/// Whether evaluating it could change a variable.
fn may_write(expression: &Expr) -> bool {
    use UnaryOperator::{PostDecrement, PostIncrement, PreDecrement, PreIncrement};
    match &expression.kind {
        ExprKind::Unary(PreIncrement | PreDecrement | PostIncrement | PostDecrement, _)
        | ExprKind::Assign(..)
        | ExprKind::Call(..)
        | ExprKind::Statements(_) => true,
        ExprKind::Paren(inner)
        | ExprKind::Pack(inner)
        | ExprKind::Unary(_, inner)
        | ExprKind::Cast(_, _, inner)
        | ExprKind::Designated(_, inner)
        | ExprKind::Member { object: inner, .. } => may_write(inner),
        ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) => {
            may_write(left) || may_write(right)
        }
        ExprKind::Conditional(condition, then, otherwise) => {
            may_write(condition) || may_write(then) || may_write(otherwise)
        }
        ExprKind::List(elements) => elements.iter().any(may_write),
        ExprKind::Construct(_, initializer) => match &**initializer {
            Initializer::Assign(value) => may_write(value),
            Initializer::Braces(values) | Initializer::Parens(values) => {
                values.iter().any(may_write)
            }
        },
        _ => false,
    }
}

/// Whether it is like `f()` or `f().devices[id]`.
fn is_part_of_result(expression: &Expr) -> bool {
    match &expression.kind {
        ExprKind::Call(..) => true,
        ExprKind::Index(object, _) | ExprKind::Member { object, .. } => is_part_of_result(object),
        _ => false,
    }
}

pub fn integer_literal(literal: &IntegerLiteral) -> Value {
    let IntegerLiteral { value, is_unsigned, longs, is_decimal } = *literal;
    let ty = match longs {
        0 if !is_unsigned && i32::try_from(value).is_ok() => Ty::INT,
        0 if (is_unsigned || !is_decimal) && u32::try_from(value).is_ok() => Ty::UNSIGNED,
        0 | 1 if !is_unsigned && i64::try_from(value).is_ok() => Ty::LONG,
        0 | 1 => Ty::SIZE,
        _ if !is_unsigned && i64::try_from(value).is_ok() => Ty::LONG_LONG,
        _ => Ty::UNSIGNED_LONG_LONG,
    };
    Value::integer(ty, value as i64)
}
