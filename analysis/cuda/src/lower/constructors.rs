//! Constructors, default member initialisers and `new`.

use std::ops::Range;

use gpulint_ir::{BranchKind, FunctionId, LoopSource, Operand, Terminator, Unroll};
use gpulint_syntax::ast::{
    self, BinaryOperator, Expr, ExprKind, FunctionKind, Initializer, TypeKind, UnaryOperator,
};
use gpulint_syntax::name;

use super::initializers::Initial;
use super::{Lowerer, Value, ValueKind};
use crate::functions::Overload;
use crate::names::Entity;
use crate::types::{ClassId, FieldLayout, Ty};

/// The most elements of an array that are constructed one by one; more take a loop.
const MAX_UNROLLED: u64 = 8;

/// Whether it is a default constructor that does something.
fn constructs_by_default(overload: &Overload) -> bool {
    overload.accepts(0)
        && overload.body.is_none_or(|body| {
            !body.statements.is_empty() || !overload.member_initializers.is_empty()
        })
}

impl<'a> Lowerer<'_, 'a> {
    pub fn run_constructor(
        &mut self,
        constructor: FunctionId,
        target: &Value,
        mut values: Vec<Value>,
    ) {
        self.add_defaults(constructor, &mut values);
        let owner = self.cx.functions.declaration(constructor).object_class();
        let target = target.clone().with_type(target.ty.unqualified());
        let object = owner.and_then(|owner| self.as_base(&target, self.cx.classes[owner].ty));
        let constructor = self.cx.definition(constructor);
        self.note_throws(constructor);
        self.unfolded_call(constructor, Some(&object.unwrap_or(target)), &values);
    }

    /// The user's own constructor for copying a variable of the class.
    pub fn copy_constructor(&mut self, class: ClassId, source: &Value) -> Option<FunctionId> {
        if !source.is_lvalue() || self.cx.is_prelude_class(class) {
            return None;
        }
        self.single_constructor(class, |this, ty| {
            !this.cx.types.is_rvalue_reference(ty)
                && this.cx.types.without_reference(ty).is(source.ty)
        })
    }

    /// The constructor that takes a whole braced list as a `std::initializer_list`.
    pub fn list_constructor(&mut self, class: ClassId, list: &Value) -> Option<FunctionId> {
        let is_filled = matches!(&list.kind, ValueKind::List(elements) if !elements.is_empty());
        is_filled.then(|| {
            self.single_constructor(class, |this, ty| this.cx.list_element(ty).is_some())
        })?
    }

    /// A constructor with a body that is no template, and whose one parameter passes a test.
    fn single_constructor(
        &mut self,
        class: ClassId,
        takes: impl Fn(&Self, Ty) -> bool,
    ) -> Option<FunctionId> {
        self.cx.constructors(class).iter().find_map(|&id| {
            let overload = self.cx.functions[id];
            if overload.is_generic() || overload.signature.parameters.len() != 1 {
                return None;
            }
            let function = self.cx.instance_with(id, &[])?;
            takes(self, *self.cx.functions[function].parameters.first()?).then_some(())?;
            let defined = self.cx.definition(function);
            self.cx.functions.declaration(defined).body.map(|_| function)
        })
    }

    /// Runs a field's default initialiser, or else its default constructor.
    pub fn initialize_by_default(
        &mut self,
        object: &Value,
        class: ClassId,
        field: &FieldLayout<'a>,
    ) {
        if field.initializer.is_none() && !self.needs_construction(field.ty) {
            return;
        }
        let Some(definition) = self.cx.class_definition(class) else { return };
        let this = self.pointer_to(object.clone());
        self.within(definition.scope, |context| {
            context.cx.bind(name!("this"), Entity::Local(this, context.body.id));
            context.initialize_member(object, field, field.initializer);
        });
    }

    /// Whether making one without an initialiser runs any code.
    fn needs_construction(&mut self, ty: Ty) -> bool {
        let Some(class) = self.cx.types.class(self.cx.types.innermost(ty)) else { return false };
        self.cx.constructors(class).iter().any(|&id| constructs_by_default(&self.cx.functions[id]))
            || self.cx.layout(class).fields.iter().any(|field| {
                field.initializer.is_some()
                    || self.bounded(|this| this.needs_construction(field.ty)) == Some(true)
            })
    }

    pub fn construct_elements(&mut self, array: &Value, element: Ty, range: Range<u64>) {
        if !self.needs_construction(element) {
            return;
        }
        let construct = |this: &mut Self, index: Value| {
            let part = this.subscript(array.clone(), index);
            this.initialize(&part, Initial::Default);
        };
        if range.end - range.start <= MAX_UNROLLED {
            return range.for_each(|index| construct(self, Value::integer(Ty::LONG, index as i64)));
        }
        let (index, site) = (self.counter(range.start as i64), self.body.builder.site);
        let head = self.begin_loop(LoopSource { site, unroll: Unroll::Full });
        let more = self.binary(
            BinaryOperator::Less,
            index.clone(),
            Value::integer(Ty::LONG, range.end as i64),
        );
        let to = self.body.targets(BranchKind::Loop, site);
        self.body.branch(more.operand(), to);
        construct(self, index.clone());
        self.unary(UnaryOperator::PreIncrement, index);
        self.body.terminate(Terminator::Jump(head), to.otherwise);
    }

    /// Runs a constructor's member initialisers, in the order of the members.
    pub fn initialize_members(&mut self, function: FunctionId) {
        let overload = self.cx.functions.declaration(function);
        let (FunctionKind::Constructor, Some(class)) = (overload.kind, overload.object_class())
        else {
            return;
        };
        let object = self.implicit_object(class);
        let mut written = Vec::new();
        for (path, initializer) in overload.member_initializers {
            let field =
                path.as_identifier().and_then(|name| self.cx.field(class, name)).or_else(|| {
                    let Entity::Type(base) = self.cx.resolve_path(path)? else { return None };
                    Some(FieldLayout {
                        offset: self.cx.base_offset(object.ty, base)?,
                        ..FieldLayout::new(None, base)
                    })
                });
            written.extend(field.map(|field| (field, initializer)));
        }
        let is_delegated = written.iter().any(|(field, _)| field.ty.is(object.ty));
        for field in self.cx.layout(class).fields.iter().filter(|_| !is_delegated) {
            match written.iter().position(|(own, _)| own.name == field.name && own.ty == field.ty) {
                Some(position) => {
                    self.initialize_member(&object, field, Some(written.remove(position).1))
                }
                None => self.initialize_by_default(&object, class, field),
            }
        }
        for (field, initializer) in written {
            self.initialize_member(&object, &field, Some(initializer));
        }
    }

    fn initialize_member(
        &mut self,
        object: &Value,
        field: &FieldLayout,
        initializer: Option<&'a Initializer>,
    ) {
        let initial = self.initial(initializer);
        let part = self.field_storage(object, field);
        self.initialize(&part, initial);
    }

    /// A `new` expression.
    pub fn allocate(
        &mut self,
        placement: &'a [Expr],
        ty: &'a ast::TypeExpr,
        initializer: Option<&'a Initializer>,
    ) -> Value {
        let (element, count) = match &ty.kind {
            TypeKind::Array(element, count) => {
                (&**element, count.as_deref().map(|count| self.expression(count)))
            }
            _ => (ty, None),
        };
        let element = self.cx.resolve_type(element);
        let pointer = self.cx.types.pointer(element);
        let is_nothrow = |argument: &Expr| match &argument.kind {
            ExprKind::Name(path) => path.last().name == "nothrow",
            _ => false,
        };
        let address = match placement {
            [only] if !is_nothrow(only) => self.expression(only),
            _ => {
                let size = self
                    .cx
                    .size_of(element)
                    .map_or(Operand::Unknown, |size| Operand::Int(size as i64));
                let size = Value::scalar(Ty::SIZE, size);
                let bytes = count.clone().map_or(size.clone(), |count| {
                    self.binary(BinaryOperator::Multiply, count, size)
                });
                self.operator_new(bytes, pointer)
            }
        };
        let address = self.read(&address);
        if count.is_none() {
            let (object, initial) = (self.pointed_to(element, address), self.initial(initializer));
            self.initialize(&object, initial);
        }
        Value::scalar(pointer, address)
    }
}
