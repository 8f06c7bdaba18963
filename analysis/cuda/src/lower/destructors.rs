//! Destructors, which run when a block's variables end. Those of temporaries do not run.

use gpulint_ir::FunctionId;
use gpulint_syntax::ast::FunctionKind;

use super::{Lowerer, Value, ValueKind};
use crate::names::Owner;
use crate::types::{ClassId, Ty};

/// Whether a value is all of a variable. Objects without data can be told apart only by their type.
fn is_variable(value: &Value, variable: &Value) -> bool {
    value.ty.is(variable.ty)
        && match (&value.kind, &variable.kind) {
            (ValueKind::Memory(own), ValueKind::Memory(other)) => own.base == other.base,
            (ValueKind::Constant(own, _), ValueKind::Constant(other, _)) => own == other,
            _ => false,
        }
}

impl Lowerer<'_, '_> {
    /// Has a new variable destroyed at the end of its block, if that does anything.
    pub fn destroy_later(&mut self, variable: &Value) {
        if !self.body.is_scratch && self.needs_destruction(variable.ty) {
            self.body.undestroyed.push(variable.clone());
        }
    }

    /// Destroys the variables from number `first` on, the last first, but for one that is returned.
    pub fn destroy_variables(&mut self, first: usize, returned: Option<&Value>) {
        let mut variables = self.body.undestroyed.get(first..).unwrap_or_default().to_vec();
        if let Some(value) = returned
            && let Some(position) = variables.iter().rposition(|each| is_variable(value, each))
        {
            variables.remove(position);
        }
        self.destroy_all(&variables);
    }

    /// Destroys these variables, the last first.
    pub fn destroy_all(&mut self, variables: &[Value]) {
        for variable in variables.iter().rev() {
            if self.body.is_live() {
                self.destroy(variable);
            }
        }
    }

    fn destroy(&mut self, object: &Value) {
        let Some(class) = self.cx.types.class(object.ty) else { return };
        if let Some(destructor) = self.destructor(class) {
            self.call_function(destructor, Some(object), Vec::new());
        }
        for field in self.cx.layout(class).fields.iter().rev() {
            if self.needs_destruction(field.ty) {
                let part = self.field_storage(object, field);
                self.bounded(|this| this.destroy(&part));
            }
        }
    }

    fn needs_destruction(&mut self, ty: Ty) -> bool {
        let Some(class) = self.cx.types.class(ty) else { return false };
        if let Some(known) = self.cx.classes[class].needs_destruction {
            return known;
        }
        let has_such_member = |this: &mut Lowerer<'_, '_>| {
            this.cx.layout(class).fields.iter().any(|field| this.needs_destruction(field.ty))
        };
        let needs = self.destructor(class).is_some() || self.bounded(has_such_member) == Some(true);
        *self.cx.classes[class].needs_destruction.insert(needs)
    }

    /// The class's own destructor, if this unit has its body and there is something in it.
    fn destructor(&mut self, class: ClassId) -> Option<FunctionId> {
        let (member, syntax) = self.cx.member_declarations(class).find_map(|member| {
            Some((member, member.function().filter(|it| it.kind == FunctionKind::Destructor)?))
        })?;
        let overload = self.cx.overload(Owner::Class(class), &member, syntax);
        let declared = self.cx.instance_with(overload, &[])?;
        let defined = self.cx.definition(declared);
        (!self.cx.functions.declaration(defined).body?.statements.is_empty()).then_some(declared)
    }
}
