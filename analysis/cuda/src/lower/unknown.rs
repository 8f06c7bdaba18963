//! Names, types and code that are not understood.
//!
//! On the device that is [`Op::Unsupported`], with a reason that the user can act on. On the host it
//! is normal: values become unknown, and are named as the user wrote them.

use gpulint_ir::{Op, Operand};
use gpulint_syntax::ast::Path;
use gpulint_syntax::{Symbol, name};

use super::{Lowerer, Value, ValueKind, meaning};
use crate::context::Side;
use crate::functions::Overloads;
use crate::types::Ty;

impl<'a> Lowerer<'_, 'a> {
    pub fn unsupported(&mut self, reason: &str, inputs: &[Operand]) -> Value {
        self.unsupported_as(Ty::UNKNOWN, reason, inputs)
    }

    /// An unknown value of a known type. Whatever `inputs` point to may change.
    pub fn unsupported_as(&mut self, ty: Ty, reason: &str, inputs: &[Operand]) -> Value {
        let (mut inputs, reason) = (inputs.to_vec(), reason.into());
        if self.cx.types.is_aggregate(ty) {
            let value = self.temporary(ty);
            inputs.push(self.address_of(&value));
            self.body.emit(Op::Unsupported { to: Vec::new(), inputs, reason });
            return value;
        }
        let result = self.body.define(self.cx.types.ir(ty), |to| Op::Unsupported {
            to: vec![to],
            inputs,
            reason,
        });
        self.name_after_site(result);
        self.returned(ty, result)
    }

    /// Says that what follows may not be what the compiler makes of the code.
    pub fn doubt(&mut self, reason: &str) {
        if self.cx.side == Side::Device && !self.body.is_scratch {
            self.body.emit(Op::Unsupported {
                to: Vec::new(),
                inputs: Vec::new(),
                reason: reason.into(),
            });
        }
    }

    /// A value of which nothing is known, though nothing went wrong.
    pub fn arbitrary(&mut self, ty: Ty) -> Value {
        if self.cx.types.is_aggregate(ty) {
            self.fresh(ty)
        } else {
            self.returned(ty, Operand::Unknown)
        }
    }

    pub fn too_complex(&mut self) -> Value {
        let reason = self.cx.cut_off.clone();
        self.unsupported(reason.as_deref().unwrap_or("the code is too large"), &[])
    }

    pub fn syntax_error(&mut self) -> Value {
        let errors = &self.cx.index.item(self.cx.scopes.item(self.cx.scope)).ast().errors;
        let limit = errors.iter().find(|error| error.is_too_deep);
        self.unsupported(limit.map_or("the code does not parse", |error| &error.message), &[])
    }

    pub fn unknown_constant(&mut self, ty: Ty, name: &str) -> Value {
        let mut reason = format!("the value of the constant `{name}` is not known");
        if let Some(limit) = &self.cx.cut_off {
            reason = format!("{reason}: {limit}");
        }
        self.unsupported_as(ty, &reason, &[])
    }

    fn why_missing(&self) -> String {
        match (&self.cx.cut_off, self.cx.index.unit.missing_headers.is_empty()) {
            (Some(limit), _) => format!("is not known: {limit}"),
            (None, true) => "is not known".into(),
            (None, false) => "may be in a header that was not found".into(),
        }
    }

    pub fn undeclared(&mut self, name: &str) -> Value {
        self.unsupported(&format!("`{name}` {}", self.why_missing()), &[])
    }

    pub fn type_names(&self, values: &[Value]) -> String {
        let names: Vec<String> =
            values.iter().map(|value| self.cx.type_name(value.ty.unqualified())).collect();
        names.join(", ")
    }

    /// Names the unknown type that keeps the size of `ty` from being known.
    pub fn unknown_type_reason(&mut self, ty: Ty) -> String {
        let mut culprit = self.cx.types.innermost(ty);
        while let Some(class) = self.cx.types.class(culprit)
            && let Some(field) = self
                .cx
                .layout(class)
                .fields
                .iter()
                .find(|field| self.cx.size_of(field.ty).is_none())
        {
            culprit = self.cx.types.innermost(field.ty);
        }
        let name = self.cx.type_name(culprit.unqualified());
        match self.cx.size_of(culprit) {
            Some(_) => format!("the length of an array of `{name}` is not known"),
            None if culprit.is(Ty::UNKNOWN) || culprit.is(Ty::NUMBER) => {
                "a type is not known".into()
            }
            None => format!("the type `{name}` {}", self.why_missing()),
        }
    }

    pub fn unknown_type_used(&mut self, ty: Ty, inputs: &[Operand]) -> Value {
        let reason = self.unknown_type_reason(ty);
        self.unsupported(&reason, inputs)
    }

    /// An element or target of a value whose type has none that we know.
    pub fn unknown_part(&mut self, whole: &Value) -> Value {
        self.unknown_member(whole, name!("operator[]"))
    }

    pub fn unknown_member(&mut self, object: &Value, name: Symbol) -> Value {
        if self.cx.types.is_unknown(object.ty) {
            return self.unknown_type_used(object.ty, &[]);
        }
        let name = self.missing_member(object.ty, name);
        self.undeclared(&name)
    }

    /// The qualified name of a member that was not found, which is an error if the class is all known.
    fn missing_member(&mut self, ty: Ty, name: Symbol) -> String {
        let Some(id) = self.cx.types.class(ty) else {
            self.cx.reject_if(!self.cx.types.is_unknown(ty));
            return format!("{}::{name}", self.cx.type_name(ty.unqualified()));
        };
        self.cx.ill_formed +=
            u32::from(!self.cx.is_prelude_class(id) && !self.cx.has_unknown_base(id));
        format!(
            "{}{}::{name}",
            self.cx.scope_prefix(self.cx.classes[id].outer),
            self.cx.classes[id].name
        )
    }

    /// Makes a variable unknown.
    pub fn forget(&mut self, variable: &Value) {
        self.at(variable.site, |this| {
            let unknown = this.unsupported_as(variable.ty, "it is set by unknown code", &[]);
            match this.cx.types.is_aggregate(variable.ty) {
                true => this.copy(variable, &unknown),
                false => this.store(variable, unknown.operand()),
            }
        });
    }

    /// The operand that gives a value to unknown code. On the host, that code calls a lambda.
    pub fn hand_over(&mut self, value: &Value) -> Operand {
        match &value.kind {
            ValueKind::List(elements) => {
                elements.iter().for_each(|element| _ = self.hand_over(&element.value));
                Operand::Unknown
            }
            _ if self.cx.types.class(value.ty).is_some() => {
                self.call_closure_blindly(value);
                self.address_of(value)
            }
            _ => self.read(value),
        }
    }

    pub fn hand_over_all(&mut self, values: &[Value]) -> Vec<Operand> {
        values.iter().map(|value| self.hand_over(value)).collect()
    }

    pub fn undeclared_call(
        &mut self,
        name: &str,
        object: Option<&Value>,
        values: &[Value],
    ) -> Value {
        let reason = format!("call to `{name}`, which {}", self.why_missing());
        self.unknown_call(name, &reason, object, values, Ty::UNKNOWN)
    }

    fn unknown_call(
        &mut self,
        name: &str,
        reason: &str,
        object: Option<&Value>,
        values: &[Value],
        result: Ty,
    ) -> Value {
        let object = object.map(|object| match self.cx.types.class(object.ty) {
            Some(_) => self.pointer_to(object.clone()),
            None => object.clone(),
        });
        let may_write =
            self.cx.side == Side::Device || (object.is_none() && self.may_take_references(name));
        let all: Vec<Value> = object.into_iter().chain(values.iter().cloned()).collect();
        let value = match self.cx.side {
            Side::Host => self.library_call(name, &all, result),
            Side::Device => {
                let inputs = self.hand_over_all(&all);
                self.unsupported_as(result, reason, &inputs)
            }
        };
        for variable in
            values.iter().filter(|value| may_write && value.is_lvalue() && value.is_local())
        {
            // Nothing is lost on a float, and a pointer is hardly ever passed by reference.
            let is_struct =
                self.cx.side == Side::Host && self.cx.types.class(variable.ty).is_some();
            if !variable.ty.is_const && (variable.ty.is_integer() || is_struct) {
                self.forget(variable);
            }
        }
        value
    }

    /// Whether an undeclared host function may be the user's own, from a header that was not found,
    /// and so may change its arguments. Runtime calls, the C library and macros do not.
    fn may_take_references(&self, name: &str) -> bool {
        !self.cx.index.unit.missing_headers.is_empty()
            && name.starts_with(char::is_lowercase)
            && !name.contains("::")
            && !["cu", "hip", "mem", "str"].iter().any(|prefix| name.starts_with(prefix))
            && !["printf", "alloc"].iter().any(|suffix| name.ends_with(suffix))
    }

    pub fn unknown_method(&mut self, object: &Value, member: &'a Path, values: &[Value]) -> Value {
        let name = self.missing_member(object.ty, member.last().name);
        let reason = match self.cx.types.is_unknown(object.ty) {
            true => self.unknown_type_reason(object.ty),
            false => format!("call to `{name}`, which {}", self.why_missing()),
        };
        // `tensor.data_ptr<float>()` and its like: the kernel's template arguments may hang on this.
        let result = match member.last().arguments.as_deref() {
            Some([element]) if member.last().name.contains("data") => self
                .cx
                .template_argument(element)
                .as_type()
                .map(|element| self.cx.types.pointer(element)),
            _ => None,
        };
        self.unknown_call(&name, &reason, Some(object), values, result.unwrap_or(Ty::UNKNOWN))
    }

    fn is_text(&self, ty: Ty) -> bool {
        self.cx.types.pointee(ty).is_some_and(|target| target.is(Ty::CHAR))
    }

    pub fn unmatched_call(
        &mut self,
        overloads: &Overloads,
        object: Option<&Value>,
        values: &[Value],
    ) -> Value {
        let name = overloads
            .candidates
            .first()
            .map(|&id| self.cx.functions[id])
            .map_or_else(String::new, |overload| {
                format!("{}{}", self.cx.scope_prefix(overload.scope), overload.name)
            });
        let reason = format!("no known overload of `{name}` takes ({})", self.type_names(values));
        self.unknown_call(&name, &reason, object, values, Ty::UNKNOWN)
    }

    /// `T(values)` for an unknown `T`. A lone scalar is kept, for the type may well be a number or a
    /// pointer. A string is not, for its class would compare it by its text.
    pub fn construct_unknown(&mut self, ty: Ty, values: &[Value]) -> Value {
        let ty = ty.unqualified();
        match values {
            _ if self.cx.side == Side::Device => {
                let inputs = self.hand_over_all(values);
                self.unknown_type_used(ty, &inputs).with_type(ty)
            }
            [only]
                if !self.cx.types.is_aggregate(only.ty)
                    && !only.is_list()
                    && !self.is_text(only.ty)
                    && !meaning::chooses_device(&self.cx.type_name(ty)) =>
            {
                self.converted(only, ty)
            }
            _ => self.library_call(&self.cx.type_name(ty), values, ty),
        }
    }
}
