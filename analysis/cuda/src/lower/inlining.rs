//! Prelude functions without control flow are expanded at their calls. Their constants then fold,
//! their references keep no variable from its register, and `std::move` costs nothing.

use gpulint_ir::{Availability, Feature, FunctionId, Note, Op};
use gpulint_syntax::ast::{Expr, ExprKind, Stmt, StmtKind, TypeKind, UnaryOperator};
use gpulint_syntax::name;

use super::{Lowerer, Value};
use crate::functions::Overload;
use crate::names::Entity;
use crate::types::Ty;

/// The word in `gpulint_feature(TensorCores)` or `__gpulint_sync(Block)`.
pub fn word(expression: &Expr) -> Option<&'static str> {
    let ExprKind::Name(path) = &expression.kind else { return None };
    Some(path.as_identifier()?.as_str())
}

/// Whether a statement changes a parameter that is passed by value, which would need a variable.
fn changes_parameter(overload: &Overload, expression: &Expr) -> bool {
    use UnaryOperator::{PostDecrement, PostIncrement, PreDecrement, PreIncrement};
    let (ExprKind::Assign(_, target, _)
    | ExprKind::Unary(PreIncrement | PreDecrement | PostIncrement | PostDecrement, target)) =
        &expression.kind
    else {
        return false;
    };
    overload.signature.parameters.iter().any(|parameter| {
        parameter.name.is_some_and(|own| Some(own.name.as_str()) == word(target))
            && !matches!(parameter.ty.kind, TypeKind::Reference(_))
    })
}

impl<'a> Lowerer<'_, 'a> {
    /// The body of a function that is expanded at its calls.
    pub fn inlined_statements(&self, function: FunctionId) -> Option<&'a [Stmt]> {
        let overload = self.cx.functions.declaration(function);
        let statements =
            &overload.body.filter(|_| self.cx.is_prelude_function(function))?.statements;
        let is_straight = |(position, statement): (usize, &Stmt)| match &statement.kind {
            StmtKind::Expr(expression) => !changes_parameter(&overload, expression),
            StmtKind::Return(_) => position + 1 == statements.len(),
            kind => matches!(kind, StmtKind::Empty | StmtKind::Declarations(_) | StmtKind::Asm(_)),
        };
        statements.iter().enumerate().all(is_straight).then_some(statements)
    }

    pub fn inline(
        &mut self,
        function: FunctionId,
        statements: &'a [Stmt],
        object: Option<&Value>,
        values: &[Value],
    ) -> Value {
        let parameters = self.cx.functions[function].parameters.clone();
        let are_constant = values.iter().all(Value::is_constant);
        let mut bound = Vec::with_capacity(parameters.len());
        for (value, &ty) in values.iter().zip(parameters.iter()) {
            let argument = match self.cx.types.referent(ty) {
                Some(target) => self.referred(value, target),
                None if ty == Ty::DOUBLE => {
                    Value::scalar(ty, self.convert_among(value, ty, are_constant))
                }
                None => self.converted(value, ty),
            };
            bound.push(self.local_entity(argument.with_category(false).declared_as(ty)));
        }
        let this = object.map(|object| self.pointer_to(object.clone()));
        let outer = self.cx.expansion.take();
        let result = self.within(self.cx.functions[function].scope, |context| {
            if let Some(this) = this {
                context.cx.bind(name!("this"), Entity::Local(this, context.body.id));
            }
            context.bind_parameters_to(function, bound);
            context.initialize_members(function);
            context.inlined_result(function, statements)
        });
        self.cx.expansion = outer;
        if self.cx.functions.declaration(function).attribute("gpulint_named").is_some() {
            self.name_after_site(result.operand());
        }
        result
    }

    fn inlined_result(&mut self, function: FunctionId, statements: &'a [Stmt]) -> Value {
        for statement in statements {
            match &statement.kind {
                StmtKind::Return(Some(expression)) => {
                    let (value, ty) = self.returned_value(function, expression);
                    return match self.cx.types.referent(ty) {
                        _ if ty.is(Ty::VOID) => Value::void(),
                        Some(target) => self
                            .referred(&value, target)
                            .with_category(self.cx.types.is_rvalue_reference(ty)),
                        None => self.converted(&value, ty),
                    };
                }
                StmtKind::Return(None) => {}
                _ => self.statement(statement),
            }
        }
        match self.cx.functions[function].result {
            ty if ty.is(Ty::VOID) || self.cx.types.is_dependent(ty) => Value::void(),
            ty => self.arbitrary(ty),
        }
    }

    /// Emits the notes that a prelude function's attributes ask for.
    pub fn note_requirements(&mut self, function: FunctionId) {
        let overload = self.cx.functions.declaration(function);
        let scope = self.cx.functions[function].scope;
        if let Some([since]) = overload.attribute("gpulint_requires")
            && let Some(since @ 1..) = self.within(scope, |this| this.cx.constant_integer(since))
        {
            self.body.emit(Op::Note(Note::Requires {
                what: overload.name.as_str().into(),
                availability: Availability::Since(since as u32),
            }));
        }
        for feature in overload.attribute("gpulint_feature").unwrap_or_default() {
            self.body.emit(Op::Note(Note::Feature(match word(feature) {
                Some("TensorCores") => Feature::TensorCores,
                Some("AsyncCopy") => Feature::AsyncCopy,
                Some("BulkCopy") => Feature::BulkCopy,
                Some("MemoryBarrier") => Feature::MemoryBarrier,
                Some("Clusters") => Feature::Clusters,
                Some("Fp8") => Feature::Fp8,
                Some("Fp64") => Feature::Fp64,
                Some("DependentLaunch") => Feature::DependentLaunch,
                _ => continue,
            })));
        }
    }
}
