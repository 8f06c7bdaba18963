//! Whole functions: their parameters, their body and their result.

use std::rc::Rc;

use gpulint_ir::{
    Aggregate, Field, Function, FunctionId, FunctionRole, Operand, Parameter, Register,
    StreamPassing, Terminator, Type,
};
use gpulint_syntax::ast::{self, Expr, TypeKind};
use gpulint_syntax::name;

use super::initializers::Initial;
use super::{Body, Lowerer, Value, ValueKind, meaning};
use crate::context::{Context, NO_SITE, Side};
use crate::names::Entity;
use crate::types::{Ty, path_name};

/// The most scalars of a struct parameter that are given names.
const MAX_FIELDS: usize = 512;

impl Context<'_> {
    /// The IR of a function for the current side. `None` while it is being lowered, or too deep.
    pub fn lowered(&mut self, function: FunctionId) -> Option<Rc<Function>> {
        let key = (function, self.side);
        if let Some(known) = self.functions.bodies.get(&key) {
            return known.clone();
        }
        self.functions.bodies.insert(key, None);
        let lowered = self.bounded(|this| this.lower_function(function));
        match &lowered {
            Some(_) => self.functions.bodies.insert(key, lowered.clone()),
            None => self.functions.bodies.remove(&key),
        };
        lowered
    }

    /// An empty body with the name and parameters of a function.
    pub fn empty_body(&mut self, function: FunctionId) -> Body {
        let overload = self.functions.declaration(function);
        let result = self.functions[function].takes_result_address.then_some("result");
        let hidden = result.into_iter().chain(overload.object_class().map(|_| "this"));
        let mut parameters: Vec<_> =
            hidden.map(|name| Parameter::scalar(name.into(), Type::Pointer, NO_SITE)).collect();
        let outer = std::mem::replace(&mut self.current_site, NO_SITE);
        let site = self.within(self.functions[function].scope, |this| {
            parameters.extend(this.parameters(function));
            this.site(overload.name_range)
        });
        self.current_site = outer;
        let mut body =
            Body::new(self.next_body(), self.function_name(function).into(), site, parameters);
        body.function = Some(function);
        let is_lambda =
            overload.object_class().is_some_and(|class| self.classes[class].closure.is_some());
        body.builder.function.role = match self.side {
            Side::Device => FunctionRole::Plain,
            Side::Host if is_lambda => FunctionRole::Lambda,
            Side::Host => meaning::role(&body.builder.function.name),
        };
        body
    }

    fn lower_function(&mut self, function: FunctionId) -> Rc<Function> {
        let body = self.empty_body(function);
        let Some(block) = self.functions.declaration(function).body else {
            let mut declared = Function { blocks: Vec::new(), ..body.finish() };
            if self.is_import(function) {
                declared.name = self.symbol(function).into();
            }
            return Rc::new(declared);
        };
        if self.types.is_dependent(self.functions[function].result) {
            self.consult_body(function);
        }
        let types = self.functions[function].parameters.clone();
        let hidden = body.register_mark() - types.len();
        let lowered = self.build(body, self.functions[function].scope, |this| {
            this.bind_object(function, Register::new(hidden.saturating_sub(1)).into());
            let entities = types
                .iter()
                .zip(hidden..)
                .map(|(&ty, index)| this.parameter_entity(ty, Register::new(index)));
            let entities: Vec<Entity> = entities.collect();
            for (entity, index) in entities.iter().zip(hidden..) {
                if let (Entity::Local(value, _), Side::Host) = (entity, this.cx.side) {
                    let site = this.body.builder.function.parameters[index].site;
                    this.at(site, |this| this.note_tensor(value));
                }
            }
            this.bind_parameters_to(function, entities);
            this.initialize_members(function);
            this.report_syntax_errors(block);
            this.statements(&block.statements);
        });
        if self.types.is_dependent(self.functions[function].result) {
            self.functions[function].result = Ty::VOID;
        }
        lowered
    }

    /// The parameters that the user declared, described for the IR.
    fn parameters(&mut self, function: FunctionId) -> Vec<Parameter> {
        let declared = &self.functions.declaration(function).signature.parameters;
        let (types, counts) =
            (self.functions[function].parameters.clone(), self.functions[function].counts.clone());
        let syntax = declared
            .iter()
            .zip(counts.iter())
            .flat_map(|(syntax, &count)| std::iter::repeat_n(syntax, count));
        syntax.zip(types.iter()).map(|(syntax, &ty)| self.parameter(syntax, ty)).collect()
    }

    fn parameter(&mut self, syntax: &ast::ParameterDeclaration, ty: Ty) -> Parameter {
        let target = self.types.pointee(ty).or(self.types.referent(ty));
        let spelled = match &syntax.ty.kind {
            TypeKind::Reference(inner) => inner,
            _ => &syntax.ty,
        };
        Parameter {
            name: syntax.name.map_or("", |identifier| identifier.name.as_str()).into(),
            site: self.site(syntax.range),
            ty: self.types.ir(ty),
            type_name: match &spelled.kind {
                TypeKind::Named(path) if !syntax.is_pack => path_name(path).into(),
                _ => self.type_name(ty).into(),
            },
            stream: match self.types.referent(ty) {
                Some(target) => self.is_stream(target).then_some(StreamPassing::Reference),
                None => self.is_stream(ty).then_some(StreamPassing::Value),
            },
            aggregate: self.types.is_aggregate(ty).then(|| self.aggregate(ty)),
            is_restrict: syntax.ty.qualifiers.is_restrict,
            is_read_only: target.is_some_and(|target| target.is_const),
            is_copied: self.types.is_aggregate(ty) && !syntax.is_grid_constant,
        }
    }

    /// Whether it is a stream of the runtime, under any alias.
    pub fn is_stream(&self, ty: Ty) -> bool {
        let class = self.types.pointee(ty).and_then(|target| self.types.class(target));
        class.is_some_and(|class| {
            [name!("CUstream_st"), name!("ihipStream_t")].contains(&self.classes[class].name)
        })
    }

    fn aggregate(&mut self, ty: Ty) -> Aggregate {
        let mut scalars = Vec::new();
        self.visit_scalars(ty, &mut String::new(), 0, &mut |path, offset, ty| {
            scalars.push((path.into(), offset, ty));
            (scalars.len() < MAX_FIELDS).then_some(())
        });
        let fields = scalars.into_iter().map(|(path, offset, ty)| Field {
            path,
            offset,
            ty: self.types.ir(ty),
        });
        Aggregate { fields: fields.collect(), size: self.extent(ty).size }
    }
}

impl<'a> Lowerer<'_, 'a> {
    /// Marks a body from which the parser may have dropped something.
    fn report_syntax_errors(&mut self, block: &ast::CompoundStatement) {
        let errors = &self.cx.index.item(self.cx.scopes.item(self.cx.scope)).ast().errors;
        if let Some(error) = errors
            .iter()
            .find(|error| (block.range.start..=block.range.end).contains(&error.range.start))
        {
            let site = self.cx.site(error.range);
            self.at(site, Self::syntax_error);
        }
    }

    fn bind_object(&mut self, function: FunctionId, this: Operand) {
        let overload = self.cx.functions.declaration(function);
        let Some(class) = overload.object_class() else { return };
        let qualifiers = overload.signature.qualifiers;
        let ty = self.cx.types.qualified(
            self.cx.classes[class].ty,
            qualifiers.is_const,
            qualifiers.is_volatile,
        );
        match self.cx.classes[class].closure.clone() {
            Some(closure) => self.bind_captures(&closure, class, this),
            None => {
                let this = Value::scalar(self.cx.types.pointer(ty), this);
                self.cx.bind(name!("this"), Entity::Local(this, self.body.id));
            }
        }
    }

    fn parameter_entity(&mut self, ty: Ty, register: Register) -> Entity {
        let value = match self.cx.types.referent(ty) {
            Some(target) => self.pointed_to(target, register.into()),
            None if self.cx.types.is_aggregate(ty) => self.private_object(ty, register.into()),
            None => Value::new(ty, ValueKind::Variable(register)),
        };
        self.local_entity(value.declared_as(ty))
    }

    /// Binds the names of a function's parameters, given an entity for each after packs are expanded.
    pub fn bind_parameters_to(&mut self, function: FunctionId, entities: Vec<Entity>) {
        let declared = &self.cx.functions.declaration(function).signature.parameters;
        let mut entities = entities.into_iter();
        for (parameter, &count) in
            declared.iter().zip(self.cx.functions[function].counts.clone().iter())
        {
            let mut own = entities.by_ref().take(count).map(|mut entity| {
                if let Entity::Local(value, _) = &mut entity {
                    value.ty.is_const |= parameter.ty.qualifiers.is_const;
                    value
                        .declared
                        .iter_mut()
                        .for_each(|ty| ty.is_const |= parameter.ty.qualifiers.is_const);
                }
                entity
            });
            let entity =
                if parameter.is_pack { Some(Entity::Pack(own.collect())) } else { own.next() };
            if let (Some(identifier), Some(entity)) = (parameter.name, entity) {
                self.cx.bind(identifier.name, entity);
            }
        }
    }

    /// The value of a returned expression, and the function's result type, which it decides if that is still open.
    pub fn returned_value(&mut self, function: FunctionId, expression: &'a Expr) -> (Value, Ty) {
        let declared = self.cx.functions[function].result;
        let is_exact = declared.is(Ty::AUTO)
            && self.cx.functions.declaration(function).signature.result.kind
                == TypeKind::DecltypeAuto;
        let value = match self.cx.types.referent(declared) {
            _ if is_exact => self.with_declared_type(expression),
            Some(_) => self.lvalue(expression),
            None => self.expression(expression),
        };
        let result = match value.declared {
            Some(ty) if is_exact && self.cx.types.referent(ty).is_some() => ty,
            // A call in the expression may have decided it.
            _ => self.cx.deduce_auto(self.cx.functions[function].result, &value),
        };
        self.cx.functions[function].result = result;
        (value, result)
    }

    /// A value that holds the type which `decltype(auto)` takes from its expression.
    pub fn with_declared_type(&mut self, expression: &'a Expr) -> Value {
        let value = self.lvalue(expression);
        let ty = self.cx.declared_type_of(expression, &value);
        value.declared_as(ty)
    }

    pub fn return_statement(&mut self, expression: Option<&'a Expr>) {
        let mut returned = None;
        let operand = expression.zip(self.body.function).and_then(|(expression, function)| {
            let (value, result) = self.returned_value(function, expression);
            match result {
                ty if ty.is(Ty::VOID) => None,
                ty if self.cx.types.is_aggregate(ty) => {
                    let result = self.private_object(ty.unqualified(), Register(0).into());
                    returned = Some(value.clone());
                    self.initialize(&result, Initial::Copy(value));
                    None
                }
                ty => Some(self.pass(&value, ty)),
            }
        });
        self.destroy_variables(0, returned.as_ref());
        self.body.leave(Terminator::Return(operand));
    }
}
