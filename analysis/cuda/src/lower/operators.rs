//! Unary, binary and assignment operators, built in and overloaded.

use gpulint_ir::{self as ir, FunctionId, Op, Operand, Type};
use gpulint_syntax::ast::{BinaryOperator, UnaryOperator};
use gpulint_syntax::{Symbol, name};

use super::initializers::Initial;
use super::{Lowerer, Value, ValueKind};
use crate::constants::{fold_binary, fold_unary};
use crate::context::Side;
use crate::functions::{Arguments, Overloads, Rank};
use crate::names::Entity;
use crate::types::{Kind, Ty};

impl Lowerer<'_, '_> {
    /// Emits a binary instruction, unless it folds.
    pub fn compute(
        &mut self,
        op: ir::BinaryOp,
        ty: Type,
        signed: bool,
        left: Operand,
        right: Operand,
    ) -> Operand {
        fold_binary(op, ty, signed, left, right)
            .unwrap_or_else(|| self.body.builder.binary(op, ty, signed, left, right))
    }

    /// Emits a unary instruction in the type `ty`, unless it folds.
    pub fn compute_unary(&mut self, op: ir::UnaryOp, value: &Value, ty: Ty) -> Value {
        let (from, ir) = (self.convert(value, ty), self.cx.types.ir(ty));
        let result = fold_unary(op, ir, from)
            .unwrap_or_else(|| self.body.define(ir, |to| Op::Unary { to, op, ty: ir, from }));
        self.cx.scalar(ty, result)
    }

    fn is_scoped_enum(&self, ty: Ty) -> bool {
        matches!(self.cx.types.kind(ty), Kind::Enum(id) if self.cx.enums[id].is_scoped)
    }

    pub fn is_user_type(&self, ty: Ty) -> bool {
        self.cx.types.class(ty).is_some() || self.cx.types.is_enum(ty)
    }

    /// Calls the user's operator, if an operand is a class or enumeration and one fits.
    pub fn overloaded_operator(&mut self, spelling: &[&str], operands: &[Value]) -> Option<Value> {
        let function = self.operator_function(spelling, operands)?;
        Some(match self.cx.functions.declaration(function).object_class() {
            Some(_) => self.call_function(function, Some(&operands[0]), operands[1..].to_vec()),
            None => self.call_function(function, None, operands.to_vec()),
        })
    }

    pub fn operator_function(
        &mut self,
        spelling: &[&str],
        operands: &[Value],
    ) -> Option<FunctionId> {
        if !operands.iter().any(|operand| self.is_user_type(operand.ty)) {
            return None;
        }
        let name = Symbol::new(&["operator", &spelling.concat()].concat());
        // A member operator of the class that we are in hides no free one.
        let outside = self
            .cx
            .scopes
            .root(self.cx.scopes.item(self.cx.scope), self.cx.scopes.namespace(self.cx.scope));
        let member =
            self.cx.types.class(operands[0].ty).and_then(|class| self.cx.member(class, name));
        let mut candidates = Vec::new();
        for found in [member, self.within(outside, |this| this.cx.lookup(name))] {
            if let Some(Entity::Functions(found)) = found {
                candidates.extend(found.iter());
            }
        }
        for operand in operands {
            self.cx.add_associated(operand.ty, name, &mut candidates);
        }
        let overloads = Overloads { candidates: candidates.into(), explicit: None };
        let mut arguments = Arguments::new(None, operands);
        arguments.is_operator = true;
        // Where a built-in operator would do, no operand is made into some other class.
        arguments.allows_user_conversions = name == name!("operator=")
            || operands.iter().any(|operand| {
                self.cx.types.class(operand.ty).is_some()
                    && self.cx.conversion_operator(operand, None).is_none()
            });
        let function = self.callee_among(&overloads, arguments)?;
        if !arguments.allows_user_conversions && self.takes_number_as_stream(function, operands) {
            return None;
        }
        // Enumerations have the built-in operators until the user's are declared.
        let has_class = operands.iter().any(|operand| self.cx.types.class(operand.ty).is_some());
        (has_class || self.cx.is_visible(self.cx.functions[function].overload, operands))
            .then_some(function)
    }

    /// Whether an operator fits only because a type such as `std::ostream&` is not known.
    fn takes_number_as_stream(&self, function: FunctionId, operands: &[Value]) -> bool {
        let first = self.cx.functions[function].parameters.first();
        let target = first.and_then(|&ty| self.cx.types.referent(ty));
        operands[0].ty.is_arithmetic()
            && target.is_some_and(|target| !target.is_const && self.cx.types.is_unknown(target))
    }

    /// An operand of a built-in operator, in hand.
    fn operand_of(&mut self, value: Value) -> Value {
        let value = self.as_builtin(value);
        self.loaded(&value)
    }

    fn no_operator(&mut self, spelling: &str, operands: &[Value]) -> Value {
        self.cx.reject_if(operands.iter().all(|operand| !self.cx.types.is_unknown(operand.ty)));
        self.unsupported(
            &format!("no known operator `{spelling}` takes ({})", self.type_names(operands)),
            &[],
        )
    }

    pub fn unary(&mut self, op: UnaryOperator, operand: Value) -> Value {
        let (spelling, step) = match op {
            UnaryOperator::AddressOf => return self.pointer_to(operand),
            UnaryOperator::Plus => ("+", None),
            UnaryOperator::Minus => ("-", None),
            UnaryOperator::Not => ("!", None),
            UnaryOperator::Complement => ("~", None),
            UnaryOperator::Dereference => ("*", None),
            UnaryOperator::PreIncrement | UnaryOperator::PostIncrement => {
                ("++", Some(BinaryOperator::Add))
            }
            UnaryOperator::PreDecrement | UnaryOperator::PostDecrement => {
                ("--", Some(BinaryOperator::Subtract))
            }
        };
        let is_postfix = matches!(op, UnaryOperator::PostIncrement | UnaryOperator::PostDecrement);
        let operands = [operand, Value::integer(Ty::INT, 0)];
        if let Some(result) =
            self.overloaded_operator(&[spelling], &operands[..1 + usize::from(is_postfix)])
        {
            return result;
        }
        let [operand, _] = operands;
        match (op, step) {
            (_, Some(step)) => return self.step(step, operand, is_postfix),
            (UnaryOperator::Dereference, _) => return self.dereference(operand),
            (UnaryOperator::Not, _) => {
                return self.compute_unary(ir::UnaryOp::Not, &operand, Ty::BOOL);
            }
            _ => {}
        }
        let operand = self.operand_of(operand);
        let ty = self.cx.types.promoted(operand.ty);
        self.cx.reject_if(
            self.is_scoped_enum(operand.ty)
                || op == UnaryOperator::Complement && ty.is_float()
                || op != UnaryOperator::Plus && self.cx.types.pointee(ty).is_some(),
        );
        match op {
            _ if self.cx.types.is_aggregate(ty) => self.no_operator(spelling, &[operand]),
            UnaryOperator::Minus => self.compute_unary(ir::UnaryOp::Negate, &operand, ty),
            UnaryOperator::Complement => self.compute_unary(ir::UnaryOp::Not, &operand, ty),
            _ => self.converted(&operand, ty),
        }
    }

    pub fn pointer_to(&mut self, value: Value) -> Value {
        match self.cx.single_function(value) {
            overloaded @ Value { kind: ValueKind::Functions(_), .. } => overloaded,
            function if self.cx.types.is_function(function.ty) => self.loaded(&function),
            value => Value::scalar(self.cx.types.pointer(value.ty), self.address_of(&value)),
        }
    }

    pub fn dereference(&mut self, pointer: Value) -> Value {
        if let Some((element, _)) = self.cx.types.element(pointer.ty) {
            return self.part(&pointer, element, 0);
        }
        let pointer = self.operand_of(pointer);
        match self.cx.types.pointee(pointer.ty) {
            Some(target) => {
                self.cx.reject_if(target.is(Ty::VOID));
                self.pointed_to(target, pointer.operand())
            }
            None if self.cx.types.is_unknown(pointer.ty) => self.unknown_part(&pointer),
            None => self.no_operator("*", &[pointer]),
        }
    }

    fn step(&mut self, op: BinaryOperator, target: Value, is_postfix: bool) -> Value {
        let gives_a_copy = self
            .cx
            .conversion_operator(&target, None)
            .is_some_and(|(it, _)| self.cx.types.referent(self.cx.functions[it].result).is_none());
        self.cx.reject_if(self.cx.types.is_enum(target.ty) || gives_a_copy);
        let one = Value::integer(Ty::INT, 1);
        if !is_postfix {
            return self.assign(Some(op), target, one);
        }
        let mark = self.body.register_mark();
        let old = self.loaded(&target);
        let kept = self.body.own_register(old.operand(), self.cx.types.ir(old.ty), mark);
        let new = self.binary(op, old.clone(), one);
        self.assign(None, target, new);
        Value::scalar(self.cx.types.decayed(old.ty), kept.into())
    }

    pub fn assign(&mut self, op: Option<BinaryOperator>, target: Value, source: Value) -> Value {
        let operands = [target, source];
        if let Some(result) = self.overloaded_assignment(op, &operands) {
            return result;
        }
        let [mut target, mut source] = operands;
        if self.body.is_scratch && !self.cx.types.is_unknown(target.ty) {
            let is_writable = !target.ty.is_const
                && (target.is_lvalue() || self.cx.types.is_aggregate(target.ty));
            let converts = op.is_some()
                || self
                    .cx
                    .conversion_cost(&source, target.ty, true)
                    .is_some_and(|cost| cost < Rank::ILL_FORMED);
            self.cx.reject_if(!is_writable || !converts);
        }
        if let Some(op) = op {
            target = self.as_builtin(target);
            source = self.binary(op, target.clone(), source);
        }
        if self.cx.types.is_aggregate(target.ty) {
            let source = self
                .as_base(&source, target.ty)
                .unwrap_or_else(|| self.construct(target.ty, Initial::Copy(source)));
            self.copy(&target, &source);
            return target;
        }
        if self.cx.side == Side::Host && self.cx.types.is_unknown(target.ty) {
            source = self.construct_unknown(target.ty, &[source]);
        }
        let operand = self.convert(&source, target.ty);
        self.store(&target, operand);
        // Reading the result of an assignment back, as in `a = b = 0`, loads nothing.
        if target.is_local() {
            target
        } else {
            Value::scalar(target.ty.unqualified(), operand)
                .declared_as(self.cx.types.reference(target.ty, false))
        }
    }

    fn overloaded_assignment(
        &mut self,
        op: Option<BinaryOperator>,
        operands: &[Value; 2],
    ) -> Option<Value> {
        let [target, source] = operands;
        match op {
            Some(op) => self.overloaded_operator(&[op.spelling(), "="], operands),
            None if source.ty.is(target.ty) && !self.has_copy_assignment(target.ty) => None,
            None => self
                .cx
                .types
                .class(target.ty)
                .and_then(|_| self.overloaded_operator(&["="], operands)),
        }
    }

    fn has_copy_assignment(&mut self, ty: Ty) -> bool {
        let member =
            self.cx.types.class(ty).and_then(|class| self.cx.member(class, name!("operator=")));
        let Some(Entity::Functions(candidates)) = member else { return false };
        candidates.iter().any(|&id| {
            let function = self.cx.functions[id].body.and_then(|_| self.cx.instance_with(id, &[]));
            function.is_some_and(|function| {
                self.cx.functions[function]
                    .parameters
                    .iter()
                    .any(|&own| self.cx.types.without_reference(own).is(ty))
            })
        })
    }

    pub fn binary(&mut self, op: BinaryOperator, left: Value, right: Value) -> Value {
        // `(void)a, b` is how code keeps an overloaded comma from being called.
        let has_void = left.ty.is(Ty::VOID) || right.ty.is(Ty::VOID);
        if op == BinaryOperator::Comma && (has_void || !self.cx.index.overloads_operator(",")) {
            return right;
        }
        let operands = [left, right];
        if let Some(result) = self.overloaded_operator(&[op.spelling()], &operands) {
            return result;
        }
        let [left, right] = operands;
        let ir_op = match op {
            BinaryOperator::Comma => return right,
            BinaryOperator::And | BinaryOperator::Or => {
                let op =
                    if op == BinaryOperator::And { ir::BinaryOp::And } else { ir::BinaryOp::Or };
                let (left, right) = (self.convert(&left, Ty::BOOL), self.convert(&right, Ty::BOOL));
                return Value::scalar(Ty::BOOL, self.compute(op, Type::Bool, false, left, right));
            }
            // On the host, what is shifted and of no known type is a stream.
            BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight
                if self.cx.side == Side::Host && left.ty.is(Ty::UNKNOWN) =>
            {
                if op == BinaryOperator::ShiftRight && right.is_lvalue() {
                    self.forget(&right);
                }
                return Value::scalar(Ty::UNKNOWN, left.operand());
            }
            BinaryOperator::Add => ir::BinaryOp::Add,
            BinaryOperator::Subtract => ir::BinaryOp::Sub,
            BinaryOperator::Multiply => ir::BinaryOp::Mul,
            BinaryOperator::Divide => ir::BinaryOp::Div,
            BinaryOperator::Remainder => ir::BinaryOp::Rem,
            BinaryOperator::ShiftLeft => ir::BinaryOp::Shl,
            BinaryOperator::ShiftRight => ir::BinaryOp::Shr,
            BinaryOperator::BitAnd => ir::BinaryOp::And,
            BinaryOperator::BitOr => ir::BinaryOp::Or,
            BinaryOperator::BitXor => ir::BinaryOp::Xor,
            BinaryOperator::Equal => ir::BinaryOp::Eq,
            BinaryOperator::NotEqual => ir::BinaryOp::Ne,
            BinaryOperator::Less => ir::BinaryOp::Lt,
            BinaryOperator::LessEqual => ir::BinaryOp::Le,
            BinaryOperator::Greater => ir::BinaryOp::Gt,
            BinaryOperator::GreaterEqual => ir::BinaryOp::Ge,
        };
        let (left, right) = (self.operand_of(left), self.operand_of(right));
        self.builtin_binary(ir_op, &left, &right)
            .unwrap_or_else(|| self.no_operator(op.spelling(), &[left, right]))
    }

    /// Applies an operator to two scalars in hand; `None` if their types do not allow it.
    pub fn builtin_binary(
        &mut self,
        op: ir::BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Option<Value> {
        let is_pointer =
            |value: &Value| value.ty.is(Ty::NULL) || self.cx.types.pointee(value.ty).is_some();
        match (op, is_pointer(left), is_pointer(right)) {
            (_, false, false) => {}
            (ir::BinaryOp::Add, true, false) => return self.offset_pointer(left, right, 1),
            (ir::BinaryOp::Add, false, true) => return self.offset_pointer(right, left, 1),
            (ir::BinaryOp::Sub, true, false) => return self.offset_pointer(left, right, -1),
            (ir::BinaryOp::Sub, true, true) => return self.pointer_difference(left, right),

            _ if op.is_comparison() => {
                let result =
                    self.compute(op, Type::Pointer, false, left.operand(), right.operand());
                return Some(Value::scalar(Ty::BOOL, result));
            }
            _ => return None,
        }
        let common = self.common_arithmetic_type(left.ty, right.ty)?;
        use ir::BinaryOp::{And, Or, Rem, Shl, Shr, Xor};
        let has_scoped = self.is_scoped_enum(left.ty) || self.is_scoped_enum(right.ty);
        self.cx.reject_if(
            common.is_float() && matches!(op, Rem | And | Or | Xor | Shl | Shr)
                || has_scoped && !(op.is_comparison() && left.ty.is(right.ty)),
        );
        let [ty, right_ty] = match op {
            ir::BinaryOp::Shl | ir::BinaryOp::Shr => {
                [left.ty, right.ty].map(|ty| self.cx.types.promoted(ty))
            }
            _ => [common; 2],
        };
        let are_constant = left.is_constant() && right.is_constant();
        let (first, second) = (
            self.convert_among(left, ty, are_constant),
            self.convert_among(right, right_ty, are_constant),
        );
        let result =
            self.compute(op, self.cx.types.ir(ty), self.cx.types.is_signed(ty), first, second);
        Some(self.cx.scalar(if op.is_comparison() { Ty::BOOL } else { ty }, result))
    }

    /// The type after the usual arithmetic conversions.
    pub fn common_arithmetic_type(&self, left: Ty, right: Ty) -> Option<Ty> {
        let known = [left, right].map(|ty| {
            if self.cx.types.is_unknown(ty) { Ty::LONG } else { self.cx.types.promoted(ty) }
        });
        let ty = known[0].wider(known[1]);
        let is_unsure = self.cx.types.is_unknown(left) || self.cx.types.is_unknown(right);
        ty.is_arithmetic().then_some(if is_unsure && !ty.is_float() { Ty::NUMBER } else { ty })
    }

    /// Converts one of several operands. A `double` constant that meets a run-time value gets an
    /// instruction, and so a site, of its own.
    pub fn convert_among(&mut self, value: &Value, ty: Ty, are_constant: bool) -> Operand {
        let operand = self.convert(value, ty);
        match value.ty.is(Ty::DOUBLE) && ty.is(Ty::DOUBLE) && value.is_constant() && !are_constant {
            true => {
                self.at(value.site, |this| this.body.copy_to_register(operand, Type::F64).into())
            }
            false => operand,
        }
    }

    fn offset_pointer(&mut self, pointer: &Value, index: &Value, direction: i64) -> Option<Value> {
        let target = self.cx.types.pointee(pointer.ty)?;
        Some(Value::scalar(pointer.ty, self.indexed(pointer.operand(), target, index, direction)?))
    }

    /// The address of element `index`, for a scalar index in hand.
    pub fn indexed(
        &mut self,
        base: Operand,
        element: Ty,
        index: &Value,
        direction: i64,
    ) -> Option<Operand> {
        let ty = self.cx.types.promoted(index.ty);
        if !ty.is_integer() && !self.cx.types.is_unknown(ty) {
            return None;
        }
        self.cx.reject_if(element.is(Ty::VOID));
        if index.as_integer() == Some(0) {
            return Some(base);
        }
        let Some(size) = self.cx.size_of(element) else {
            let reason = self.unknown_type_reason(element);
            return Some(self.unsupported_as(Ty::NULL, &reason, &[]).operand());
        };
        let (index, signed) = (self.convert(index, ty), self.cx.types.is_signed(ty));
        let (ty, scale) = (self.cx.types.ir(ty), size as i64 * direction);
        Some(self.body.define(Type::Pointer, |to| Op::Index { to, base, index, ty, signed, scale }))
    }

    fn pointer_difference(&mut self, left: &Value, right: &Value) -> Option<Value> {
        let size = self.cx.size_of(self.cx.types.pointee(left.ty)?)?;
        let (left, right) = (self.convert(left, Ty::LONG), self.convert(right, Ty::LONG));
        let mut distance = self.compute(ir::BinaryOp::Sub, Type::I64, true, left, right);
        if size > 1 {
            distance = self.compute(
                ir::BinaryOp::Div,
                Type::I64,
                true,
                distance,
                Operand::Int(size as i64),
            );
        }
        Some(Value::scalar(Ty::LONG, distance))
    }
}
