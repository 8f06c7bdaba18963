//! Calls: finding the callee, and passing it the arguments.

use gpulint_ir::{Call, Callee, FunctionId, Op, Operand, Terminator};
use gpulint_syntax::ast::{
    AttributeKind, CONVERSION, CastKind, Expr, ExprKind, FunctionKind, Path, Specifiers,
};
use gpulint_syntax::name;

use super::initializers::Initial;
use super::{Lowerer, Value, ValueKind};
use crate::functions::{Arguments, Overloads};
use crate::names::Entity;
use crate::types::{Ty, path_name};

impl<'a> Lowerer<'_, 'a> {
    pub fn call(&mut self, callee: &'a Expr, arguments: &'a [Expr]) -> Value {
        match &callee.kind {
            ExprKind::Name(path) => self.call_name(path, arguments),
            ExprKind::Member { object, member, is_arrow } => {
                let object = self.member_object(object, *is_arrow);
                self.call_member(&object, member, arguments)
            }
            _ => match self.parenthesized_type(callee) {
                Some(ty) => {
                    let operand = self.expressions(arguments).pop().unwrap_or_else(Value::void);
                    self.cast(CastKind::CStyle, operand, ty)
                }
                None => {
                    let (callee, values) = (self.expression(callee), self.expressions(arguments));
                    self.call_value(callee, values)
                }
            },
        }
    }

    fn call_name(&mut self, path: &'a Path, arguments: &'a [Expr]) -> Value {
        let name = path.last().name;
        let entity = self.cx.resolve_path(path);
        if let (None, Some(builtin)) = (&entity, name.strip_prefix("__gpulint_")) {
            return (self.builtin(builtin, path, arguments)).unwrap_or_else(|| {
                self.unsupported("the arguments of an intrinsic are not understood", &[])
            });
        }
        let values = self.expressions(arguments);
        let mut candidates = match entity {
            Some(Entity::Functions(candidates)) => candidates.to_vec(),
            None => Vec::new(),
            Some(Entity::Type(ty)) => {
                return self.construct_explicitly(ty, Initial::Direct(values));
            }
            Some(Entity::Template(template)) => {
                let ty = self
                    .cx
                    .deduce_class(template, &values)
                    .unwrap_or_else(|| self.cx.unknown_type(path));
                return self.construct_explicitly(ty, Initial::Direct(values));
            }
            variable => {
                let callee = self.named(path, variable);
                return self.call_value(callee, values);
            }
        };
        let class = candidates.iter().find_map(|&id| self.cx.functions[id].object_class());
        if class.is_none() && path.segments.len() == 1 && !path.global {
            for value in &values {
                self.cx.add_associated(value.ty, name, &mut candidates);
            }
        }
        if candidates.is_empty() {
            return self.undeclared_call(&path_name(path), None, &values);
        }
        let object = class.map(|class| self.implicit_object(class));
        let overloads = self.overloads(candidates.into(), path);
        self.call_overloads(&overloads, object.as_ref(), values)
    }

    fn call_member(&mut self, object: &Value, member: &'a Path, arguments: &'a [Expr]) -> Value {
        let name = member.last().name;
        if name.starts_with('~') {
            return Value::void();
        }
        // The narrow floats are built in, and convert wherever they are used.
        if name == CONVERSION && object.ty.is_narrow_float() {
            return object.clone();
        }
        let entity = self.cx.types.class(object.ty).and_then(|class| match member.segments.len() {
            1 => {
                self.cx.check_access(class, name);
                self.cx.member(class, name)
            }
            _ => self.cx.resolve_path(member),
        });
        let values = self.expressions(arguments);
        match entity {
            Some(Entity::Functions(candidates)) => {
                let overloads = self.overloads(candidates, member);
                self.call_overloads(&overloads, Some(object), values)
            }
            Some(_) => {
                let callee = self.member_value(object, name);
                self.call_value(callee, values)
            }
            None => match self.call_operators(object.ty).filter(|_| name == name!("operator()")) {
                Some(closure) => {
                    let overloads = self.overloads(closure.candidates, member);
                    self.call_overloads(&overloads, Some(object), values)
                }
                None => self.unknown_method(object, member, &values),
            },
        }
    }

    /// Calls a function pointer, a functor or a lambda.
    pub fn call_value(&mut self, callee: Value, values: Vec<Value>) -> Value {
        if let ValueKind::Functions(overloads) = &callee.kind {
            return self.call_overloads(overloads, None, values);
        }
        if let Some(overloads) = self.call_operators(callee.ty) {
            return self.call_overloads(&overloads, Some(&callee), values);
        }
        let callee = self.as_builtin(callee);
        let Some((result, parameters)) = self.cx.types.signature(callee.ty) else {
            self.cx.reject_if(!self.cx.types.is_unknown(callee.ty));
            let name = format!("{}::operator()", self.cx.type_name(callee.ty.unqualified()));
            return self.undeclared_call(&name, Some(&callee), &values);
        };
        match self.read(&callee) {
            Operand::Function(function) => self.call_function(function, None, values),
            _ if let Some(entry) = self.driver_entry(&parameters) => {
                self.call_overloads(&entry, None, values)
            }
            pointer => {
                let arguments = self.pass_all(&values, &parameters);
                self.emit_call(
                    Callee::Value(pointer),
                    result,
                    self.cx.types.is_aggregate(result),
                    arguments,
                )
            }
        }
    }

    /// Programs fetch `cuTensorMapEncodeTiled` from the driver at run time, and no other function has its type.
    fn driver_entry(&mut self, parameters: &[Ty]) -> Option<Overloads> {
        let [map, _, _, _, _, _, _, _, _, _, _, _] = *parameters else { return None };
        let is_map = self.cx.types.pointee(map)?.is(self.cx.global_type(name!("CUtensorMap"))?);
        match self.cx.lookup(name!("cuTensorMapEncodeTiled")).filter(|_| is_map)? {
            Entity::Functions(functions) => Some(functions.into()),
            _ => None,
        }
    }

    fn call_operators(&mut self, ty: Ty) -> Option<Overloads> {
        let class = self.cx.types.class(ty)?;
        if let Some(closure) = &self.cx.classes[class].closure {
            return Some(Overloads { candidates: [closure.overload].into(), explicit: None });
        }
        match self.cx.member(class, name!("operator()"))? {
            Entity::Functions(candidates) => Some(candidates.into()),
            _ => None,
        }
    }

    pub fn call_overloads(
        &mut self,
        overloads: &Overloads,
        object: Option<&Value>,
        values: Vec<Value>,
    ) -> Value {
        match self.choose(overloads, object, &values) {
            Some(function) => self.call_function(function, object, values),
            None => self.unmatched_call(overloads, object, &values),
        }
    }

    /// The overload to call. One that only the number of arguments chose counts as an error.
    pub fn choose(
        &mut self,
        overloads: &Overloads,
        object: Option<&Value>,
        values: &[Value],
    ) -> Option<FunctionId> {
        self.callee_among(overloads, Arguments::new(object, values)).or_else(|| {
            self.cx.reject_if(values.iter().all(|value| !self.cx.types.is_unknown(value.ty)));
            self.cx.only_overload(overloads, values)
        })
    }

    /// The best overload that a call here can see. A doubt about its constraints makes the function incomplete.
    pub fn callee_among(
        &mut self,
        overloads: &Overloads,
        arguments: Arguments,
    ) -> Option<FunctionId> {
        let best = self.cx.best_visible_overload(overloads, arguments)?;
        if best.is_doubtful {
            let name = self.cx.function_name(best.function);
            self.doubt(&format!("it is not known whether the constraints of `{name}` are met"));
        }
        Some(best.function)
    }

    /// Adds the default arguments that a call left out.
    pub fn add_defaults(&mut self, function: FunctionId, values: &mut Vec<Value>) {
        let missing = self.cx.functions[function].parameters.len().saturating_sub(values.len());
        let declared = &self.cx.functions.declaration(function).signature.parameters;
        for parameter in &declared[declared.len().saturating_sub(missing)..] {
            values.push(self.within(self.cx.functions[function].scope, |this| {
                match &parameter.default {
                    Some(default) => this.expression(default),
                    None => this.unsupported("a call has too few arguments", &[]),
                }
            }));
        }
    }

    pub fn call_function(
        &mut self,
        function: FunctionId,
        object: Option<&Value>,
        mut values: Vec<Value>,
    ) -> Value {
        self.add_defaults(function, &mut values);
        let overload = self.cx.functions.declaration(function);
        let function = self.cx.definition(function);
        let object = overload.object_class().map(|class| {
            let ty = self.cx.classes[class].ty;
            object
                .and_then(|object| self.as_base(object, ty))
                .unwrap_or_else(|| self.cx.unreachable_variable(ty))
        });
        let result = (self.cx.fold_call(function, object.as_ref(), &values))
            .unwrap_or_else(|| self.unfolded_call(function, object.as_ref(), &values));
        if overload.attribute("noreturn").is_some() {
            self.body.leave(Terminator::Exit);
        }
        self.note_throws(function);
        let declared = self.cx.functions[function].result;
        result.declared_as(self.cx.types.referent(declared).map(|_| declared))
    }

    /// Tells a `noexcept` operator whether a call in its operand may throw.
    pub fn note_throws(&mut self, function: FunctionId) {
        if self.body.may_throw != Some(false) || self.cx.is_prelude_function(function) {
            return;
        }
        let attributes = self.cx.functions.declaration(function).attributes;
        let is_noexcept = attributes.iter().any(|attribute| match &attribute.kind {
            AttributeKind::Noexcept(None) => true,
            AttributeKind::Noexcept(Some(condition)) => {
                self.within(self.cx.functions[function].scope, |this| this.cx.satisfies(condition))
                    != Some(false)
            }
            _ => false,
        });
        self.body.may_throw = Some(!is_noexcept);
    }

    pub fn unfolded_call(
        &mut self,
        function: FunctionId,
        object: Option<&Value>,
        values: &[Value],
    ) -> Value {
        let overload = self.cx.functions.declaration(function);
        self.cx.reject_if(overload.is_deleted);
        if self.cx.is_prelude_function(function) {
            self.note_requirements(function);
        }
        if let Some(statements) = self.inlined_statements(function) {
            return self
                .bounded(|this| this.inline(function, statements, object, values))
                .unwrap_or_else(|| self.too_complex());
        }
        let is_virtual = overload.specifiers.has(Specifiers::VIRTUAL)
            && overload.kind != FunctionKind::Destructor
            && self.may_be_overridden(function);
        if overload.body.is_none() && !self.cx.is_import(function)
            || overload.is_kernel()
            || is_virtual
            || !self.cx.is_worth_lowering(function)
        {
            return self.external_call(function, object, values);
        }
        let result = self.cx.result_type(function);
        let parameters = self.cx.functions[function].parameters.clone();
        let mut arguments: Vec<Operand> =
            object.iter().map(|object| self.address_of(object)).collect();
        arguments.extend(self.pass_to(function, &values[..values.len().min(parameters.len())]));
        let callee = Callee::Value(Operand::Function(function));
        self.emit_call(callee, result, self.cx.functions[function].takes_result_address, arguments)
    }

    /// Whether some other class of the unit could derive from a method's own, and has its name.
    fn may_be_overridden(&mut self, function: FunctionId) -> bool {
        let overload = self.cx.functions.declaration(function);
        let Some(class) = overload.object_class() else { return false };
        let (own, names) = (
            self.cx.scopes.item(self.cx.classes[class].outer),
            [self.cx.classes[class].name, overload.name],
        );
        self.cx.index.unit.items.iter().enumerate().any(|(position, item)| {
            self.cx.index.position(own) != Some(position)
                && !item.is_function()
                && names.iter().all(|name| item.mentions().contains(name))
        })
    }

    /// The operands of a direct call. A reference to `const` gets a copy of a variable if nothing
    /// can change the variable during the call, and the callee has nowhere to leave its address.
    pub fn pass_to(&mut self, function: FunctionId, values: &[Value]) -> Vec<Operand> {
        let parameters = self.cx.functions[function].parameters.clone();
        let mut passed = values.to_vec();
        for (value, &ty) in passed.iter_mut().zip(parameters.iter()) {
            let ValueKind::Variable(register) = value.kind else { continue };
            let is_same =
                |other: &&Value| matches!(other.kind, ValueKind::Variable(own) if own == register);
            if self
                .cx
                .types
                .referent(ty)
                .is_some_and(|target| target.is_const && target.is(value.ty))
                && !self.body.homes.contains_key(&register)
                && values.iter().filter(is_same).count() == 1
                && !self.may_keep_address(function)
            {
                *value = self.loaded(value);
            }
        }
        self.pass_all(&passed, &parameters)
    }

    /// Whether a function's result, its object or what a parameter leads to could take an address.
    fn may_keep_address(&self, function: FunctionId) -> bool {
        let (overload, instance) =
            (self.cx.functions.declaration(function), &self.cx.functions[function]);
        let is_plain = |ty: Ty| ty.is(Ty::VOID) || self.cx.types.underlying(ty).is_arithmetic();
        let is_output = |&ty: &Ty| {
            let target = self.cx.types.referent(ty).or(self.cx.types.pointee(ty));
            target.is_some_and(|target| {
                !target.is_const && !is_plain(self.cx.types.innermost(target))
            })
        };
        !is_plain(instance.result)
            || (overload.object_class().is_some() && !overload.signature.qualifiers.is_const)
            || instance.parameters.iter().any(is_output)
    }

    /// One operand for each value. Those beyond the parameters are the arguments of a C `...`.
    pub fn pass_all(&mut self, values: &[Value], parameters: &[Ty]) -> Vec<Operand> {
        let are_constant = values.iter().all(Value::is_constant);
        let operands =
            values.iter().enumerate().map(|(position, value)| match parameters.get(position) {
                Some(&Ty::DOUBLE) => self.convert_among(value, Ty::DOUBLE, are_constant),
                Some(&ty) => self.pass(value, ty),
                None => self.hand_over(value),
            });
        operands.collect()
    }

    /// Emits a call whose result has the C++ type `result`.
    pub fn emit_call(
        &mut self,
        callee: Callee,
        result: Ty,
        takes_result_address: bool,
        mut arguments: Vec<Operand>,
    ) -> Value {
        let aggregate = self.cx.types.is_aggregate(result).then(|| self.fresh(result));
        if takes_result_address {
            arguments.insert(
                0,
                aggregate.as_ref().map_or(Operand::Int(0), |value| self.address_of(value)),
            );
        }
        let has_register = aggregate.is_none() && !result.is(Ty::VOID);
        let to = has_register.then(|| self.body.builder.register(self.cx.types.ir(result)));
        self.body.emit(Op::Call(Box::new(Call { to, callee, arguments })));
        aggregate
            .unwrap_or_else(|| self.returned(result, to.map_or(Operand::Unknown, Operand::from)))
    }

    /// The value of a scalar or reference that came back in a register.
    pub fn returned(&mut self, ty: Ty, operand: Operand) -> Value {
        match self.cx.types.referent(ty) {
            Some(target) => self
                .pointed_to(target, operand)
                .with_category(self.cx.types.is_rvalue_reference(ty)),
            None => Value::scalar(ty.unqualified(), operand),
        }
    }
}
