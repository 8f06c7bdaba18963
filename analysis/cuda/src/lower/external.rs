//! Calls to functions that are not lowered: the toolkit's, and those of other units.

use gpulint_ir::{
    Allocator, Callee, ComputeClass, FunctionId, HostEffect, Intrinsic, Op, Operand, Register,
};
use gpulint_syntax::ast::Specifiers;
use gpulint_syntax::name;

use super::{Lowerer, Value, meaning};
use crate::context::Side;
use crate::types::{Kind, Ty};

/// The most scalars of one aggregate that a function without a body reads or writes.
const MAX_SCALARS: usize = 256;

const COMPUTE_CLASSES: [(&str, ComputeClass); 3] = [
    ("gpulint_library", ComputeClass::Library),
    ("gpulint_tensor_core", ComputeClass::TensorCore),
    ("gpulint_opaque", ComputeClass::Opaque),
];

impl Lowerer<'_, '_> {
    /// Whether code that is given a value of this type cannot write through it.
    fn is_read_only(&self, ty: Ty) -> bool {
        match self.cx.types.kind(ty) {
            Kind::Pointer(target) | Kind::Reference { target, .. } => target.is_const,
            Kind::Array(..) => ty.is_const,
            _ => true,
        }
    }

    fn host_call(
        &mut self,
        name: &str,
        effect: Option<HostEffect>,
        arguments: Vec<Operand>,
        read_only: Vec<bool>,
        result: Ty,
    ) -> Value {
        let takes_address = self.cx.types.is_aggregate(result);
        let flags = takes_address.then_some(false).into_iter().chain(read_only);
        let read_only = flags.zip(0..64).map(|(flag, bit)| u64::from(flag) << bit).sum();
        let callee = Callee::External(self.external(name, effect, read_only));
        let value = self.emit_call(callee, result, takes_address, arguments);
        self.name_after_site(value.operand());
        value
    }

    /// A call to a function that is known by its name alone.
    pub fn library_call(&mut self, name: &str, values: &[Value], result: Ty) -> Value {
        if self.cx.side == Side::Device || !meaning::enqueues(name) {
            return self.call_by_name(name, None, values, result);
        }
        let mut values = values.to_vec();
        match values.iter().rposition(|value| self.may_be_stream(value.ty)) {
            // The object of a method is of an unknown type too.
            Some(stream @ 1..) if self.cx.is_stream(values[stream].ty) => {
                values.truncate(stream + 1)
            }
            Some(stream @ 2..) if stream + 1 == values.len() => {}
            Some(1) if values.len() == 2 && !self.cx.types.is_unknown(values[1].ty) => {}
            _ => values.push(Value::scalar(Ty::INT, Operand::Int(0))),
        }
        self.call_by_name(name, Some(HostEffect::Enqueue), &values, result)
    }

    fn may_be_stream(&self, ty: Ty) -> bool {
        let is_wrapper = |class| self.cx.classes[class].name.to_lowercase().contains("stream");
        self.cx.is_stream(ty)
            || self.cx.types.is_unknown(ty)
            || self.cx.types.class(ty).is_some_and(is_wrapper)
    }

    /// Tells the evaluator of a parameter that is a PyTorch tensor, or an optional one.
    pub fn note_tensor(&mut self, parameter: &Value) {
        let Some(class) = self.cx.types.class(parameter.ty) else { return };
        let name = self.cx.type_name(parameter.ty.unqualified());
        let is_tensor = name.trim_end_matches(['>', ' ']).ends_with("c10::Tensor")
            && [name!("Tensor"), name!("optional")].contains(&self.cx.classes[class].name);
        if is_tensor {
            let fields = self.scalars(parameter);
            let arguments = fields.iter().map(|field| self.read(field)).collect();
            let effect = Some(HostEffect::GivenTensor);
            self.host_call("", effect, arguments, vec![true; fields.len()], Ty::VOID);
        }
    }

    pub fn operator_new(&mut self, bytes: Value, pointer: Ty) -> Value {
        self.call_by_name(
            "operator new",
            Some(HostEffect::Allocate(Allocator::New)),
            &[bytes],
            pointer,
        )
    }

    fn call_by_name(
        &mut self,
        name: &str,
        effect: Option<HostEffect>,
        values: &[Value],
        result: Ty,
    ) -> Value {
        let arguments = self.hand_over_all(values);
        if self.cx.side == Side::Device {
            return self.computed(
                name,
                Intrinsic::Other,
                ComputeClass::Opaque,
                arguments,
                result,
                Vec::new(),
            );
        }
        let read_only = values.iter().map(|value| self.is_read_only(value.ty)).collect();
        self.host_call(name, effect, arguments, read_only, result)
    }

    /// A call to a declared function.
    pub fn external_call(
        &mut self,
        function: FunctionId,
        object: Option<&Value>,
        values: &[Value],
    ) -> Value {
        if self.cx.side == Side::Device && self.cx.is_prelude_function(function) {
            return self.intrinsic(function, object, values);
        }
        let (name, result) = (self.cx.function_name(function), self.cx.result_type(function));
        let overload = self.cx.functions.declaration(function);
        let parameters = self.cx.functions[function].parameters.clone();
        let mut arguments: Vec<Operand> =
            object.iter().map(|object| self.address_of(object)).collect();
        arguments.extend(self.pass_to(function, values));
        if self.cx.side == Side::Device {
            let why = if overload.specifiers.has(Specifiers::VIRTUAL) {
                "virtual"
            } else {
                "defined in another file"
            };
            return self.unsupported_as(
                result,
                &format!("call to `{name}`, which is {why}"),
                &arguments,
            );
        }
        for (value, &ty) in values.iter().zip(parameters.iter()) {
            if self.cx.types.without_reference(ty).is(value.ty) {
                self.call_closure_blindly(value);
            }
        }
        let types = values
            .iter()
            .enumerate()
            .map(|(position, value)| *parameters.get(position).unwrap_or(&value.ty));
        let this = object.map(|_| overload.signature.qualifiers.is_const);
        let read_only = this.into_iter().chain(types.map(|ty| self.is_read_only(ty)));
        self.host_call(&name, meaning::effect(&overload), arguments, read_only.collect(), result)
    }

    /// A prelude function without a body, on the device.
    fn intrinsic(
        &mut self,
        function: FunctionId,
        object: Option<&Value>,
        values: &[Value],
    ) -> Value {
        let overload = self.cx.functions.declaration(function);
        let parameters = self.cx.functions[function].parameters.clone();
        let mut read: Vec<Value> = object.into_iter().cloned().collect();
        let mut written =
            if overload.signature.qualifiers.is_const { Vec::new() } else { read.clone() };
        let are_constant = values.iter().all(Value::is_constant);
        for (value, &ty) in values.iter().zip(parameters.iter()) {
            let target = self.cx.types.without_reference(ty);
            let argument = match self.cx.types.referent(ty) {
                Some(target) if !target.is_const => self.referred(value, target),
                _ if !self.cx.types.is_aggregate(target) => {
                    Value::scalar(target, self.convert_among(value, target, are_constant))
                }
                _ if value.is_local() || self.cx.types.class(target).is_none() => {
                    self.referred(value, target)
                }
                // A struct in memory is read as a whole, not field by field.
                _ => self.converted(value, target),
            };
            match self.cx.types.pointee(ty) {
                _ if self.is_read_only(ty) => {}
                Some(target) if target.is(Ty::VOID) || self.cx.types.is_unknown(target) => {}
                Some(target) => written.push(self.pointed_to(target, argument.operand())),
                None => written.push(argument.clone()),
            }
            read.push(argument);
        }
        read.extend(values.iter().skip(parameters.len()).cloned());
        let scalars: Vec<Value> = read.iter().flat_map(|value| self.scalars(value)).collect();
        let inputs = scalars.iter().map(|scalar| self.read(scalar)).collect();
        let class =
            COMPUTE_CLASSES.iter().find(|(attribute, _)| overload.attribute(attribute).is_some());
        let result = self.cx.result_type(function);
        self.computed(
            &overload.name,
            meaning::intrinsic(&overload).unwrap_or_default(),
            class.map_or(ComputeClass::Simple, |class| class.1),
            inputs,
            result,
            written,
        )
    }

    /// Emits an [`Op::Compute`] that gives a result and overwrites some values.
    fn computed(
        &mut self,
        name: &str,
        intrinsic: Intrinsic,
        class: ComputeClass,
        inputs: Vec<Operand>,
        result: Ty,
        mut written: Vec<Value>,
    ) -> Value {
        let aggregate = self.cx.types.is_aggregate(result).then(|| self.fresh(result));
        written.retain(|value| self.cx.types.element(value.ty).is_none());
        written.extend(aggregate.clone());
        let targets: Vec<Value> = written.iter().flat_map(|value| self.scalars(value)).collect();
        let has_register = aggregate.is_none() && !result.is(Ty::VOID);
        let types = targets.iter().map(|target| target.ty).chain(has_register.then_some(result));
        let to: Vec<Register> =
            types.map(|ty| self.body.builder.register(self.cx.types.ir(ty))).collect();
        self.body.emit(Op::Compute { to: to.clone(), name: name.into(), intrinsic, class, inputs });
        for (target, &register) in targets.iter().zip(&to) {
            self.store(target, register.into());
        }
        let operand =
            to.last().filter(|_| has_register).map_or(Operand::Unknown, |&last| last.into());
        aggregate.unwrap_or_else(|| self.returned(result, operand))
    }

    /// The scalars of a struct; any other value itself.
    fn scalars(&mut self, value: &Value) -> Vec<Value> {
        if self.cx.types.class(value.ty).is_none() {
            return vec![value.clone()];
        }
        let mut found = Vec::new();
        self.cx.visit_scalars(value.ty, &mut String::new(), 0, &mut |_, offset, ty| {
            found.push((offset, ty));
            (found.len() < MAX_SCALARS).then_some(())
        });
        found.into_iter().map(|(offset, ty)| self.part(value, ty, offset)).collect()
    }
}
