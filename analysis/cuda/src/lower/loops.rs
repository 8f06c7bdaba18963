//! Loops.

use gpulint_ir::{BlockId, BranchKind, LoopSource, Operand, Terminator, Type, Unroll};
use gpulint_syntax::ast::{
    BinaryOperator, Declaration, DeclarationKind, Expr, Loop, LoopKind, Stmt, UnaryOperator,
};
use gpulint_syntax::{Symbol, name};

use super::initializers::Initial;
use super::{Lowerer, Value, ValueKind};
use crate::functions::{Arguments, Overloads};
use crate::names::Entity;
use crate::types::{Length, Ty};

/// How a range-based `for` walks its range.
enum Walk {
    /// An index runs up to a length.
    Indexed {
        range: Value,
        index: Value,
        length: Value,
    },
    Iterated {
        iterator: Value,
        end: Value,
    },
    Unknown(Value),
}

impl<'a> Lowerer<'_, 'a> {
    /// Starts the block that a loop's back edge jumps to.
    pub fn begin_loop(&mut self, source: LoopSource) -> BlockId {
        let head = self.body.new_block();
        self.body.enter(head);
        self.body.builder.function.blocks[head.index()].heads_loop = Some(source);
        head
    }

    /// A new variable for counting trips.
    pub fn counter(&mut self, start: i64) -> Value {
        Value::new(
            Ty::LONG,
            ValueKind::Variable(self.body.copy_to_register(Operand::Int(start), Type::I64)),
        )
    }

    pub fn loop_statement(&mut self, syntax: &'a Loop) {
        let unroll = syntax.unroll.as_ref().map_or(Unroll::Unspecified, |unroll| {
            let count = unroll.count.as_ref().and_then(|count| self.cx.constant_integer(count));
            count.and_then(|count| u32::try_from(count).ok()).map_or(Unroll::Full, Unroll::By)
        });
        let source = LoopSource { site: self.cx.site(syntax.header), unroll };
        let (condition, step) = match &syntax.kind {
            LoopKind::For { init, condition, step } => {
                init.iter().for_each(|init| self.statement(init));
                (condition.as_ref(), step.as_ref())
            }
            LoopKind::While(condition) => (Some(condition), None),
            LoopKind::DoWhile(condition) => return self.do_while(&syntax.body, condition, source),
            LoopKind::Range { declaration, range } => {
                return self.range_for(declaration, range, &syntax.body, source);
            }
        };
        let head = self.begin_loop(source);
        let end = match condition {
            Some(condition) => self.test(condition, BranchKind::Loop).otherwise,
            None => self.body.new_block(),
        };
        self.loop_body(&syntax.body, end);
        if let (Some(step), true) = (step, self.body.is_live()) {
            self.expression(step);
        }
        self.end_loop(head, end);
    }

    /// Lowers the body, and goes on where `continue` leads.
    fn loop_body(&mut self, body: &'a Stmt, end: BlockId) {
        let next = self.body.new_block();
        self.body.breaks.push(self.body.exit_to(end));
        self.body.continues.push(self.body.exit_to(next));
        self.substatement(body);
        self.body.breaks.pop();
        self.body.continues.pop();
        self.body.enter(next);
    }

    /// Adds the back edge. A loop that never comes round, such as `do { } while (0)`, is none.
    fn end_loop(&mut self, head: BlockId, end: BlockId) {
        if !self.body.is_live() {
            self.body.builder.function.blocks[head.index()].heads_loop = None;
        }
        self.body.terminate(Terminator::Jump(head), end);
    }

    fn do_while(&mut self, body: &'a Stmt, condition: &'a Expr, source: LoopSource) {
        let (head, site) = (self.begin_loop(source), self.cx.site(condition.range));
        let to = self.body.targets(BranchKind::Loop, site);
        self.loop_body(body, to.otherwise);
        self.condition(condition, to);
        self.end_loop(head, to.otherwise);
    }

    fn range_for(
        &mut self,
        declaration: &'a Declaration,
        range: &'a Expr,
        body: &'a Stmt,
        source: LoopSource,
    ) {
        let range = self.expression(range);
        let site = range.site;
        let walk = self.walk(range);
        let head = self.begin_loop(source);
        let more = match &walk {
            Walk::Indexed { index, length, .. } => {
                self.binary(BinaryOperator::Less, index.clone(), length.clone())
            }
            Walk::Iterated { iterator, end } => {
                self.binary(BinaryOperator::NotEqual, iterator.clone(), end.clone())
            }
            Walk::Unknown(range) => self.unknown_part(range),
        };
        let (more, to) = (self.convert(&more, Ty::BOOL), self.body.targets(BranchKind::Loop, site));
        self.body.branch(more, to);

        let mark = self.body.register_mark();
        let element = match &walk {
            Walk::Indexed { range, index, .. } => self.subscript(range.clone(), index.clone()),
            Walk::Iterated { iterator, .. } => {
                self.unary(UnaryOperator::Dereference, iterator.clone())
            }
            Walk::Unknown(range) => self.unknown_part(range),
        };
        match &declaration.kind {
            DeclarationKind::Variable(variable) => {
                self.define_variable(variable, Initial::Copy(element.at(site)), mark)
            }
            DeclarationKind::Binding(binding) => self.bind_parts(binding, element.at(site)),
            _ => _ = self.syntax_error(),
        }
        self.loop_body(body, to.otherwise);
        if let Walk::Indexed { index: position, .. } | Walk::Iterated { iterator: position, .. } =
            walk
        {
            self.unary(UnaryOperator::PreIncrement, position);
        }
        self.end_loop(head, to.otherwise);
    }

    fn walk(&mut self, mut range: Value) -> Walk {
        if let ValueKind::List(elements) = &range.kind
            && let Some(first) = elements.first()
        {
            let element = self.cx.types.decayed(first.value.ty);
            let array = self.cx.types.array(element, Length::Known(elements.len() as u64));
            range = self.construct(array, Initial::Copy(range));
        }
        if let Some((_, Length::Known(length))) = self.cx.types.element(range.ty) {
            return Walk::Indexed {
                range,
                index: self.counter(0),
                length: Value::integer(Ty::LONG, length as i64),
            };
        }
        let ends =
            self.call_method(&range, name!("begin")).zip(self.call_method(&range, name!("end")));
        let Some((begin, end)) = ends else { return Walk::Unknown(range) };
        let iterator = match self.cx.types.is_aggregate(begin.ty) {
            true => self.construct(begin.ty, Initial::Copy(begin)).with_category(false),
            false => {
                let begin = self.loaded(&begin);
                let register =
                    self.body.copy_to_register(begin.operand(), self.cx.types.ir(begin.ty));
                Value::new(begin.ty, ValueKind::Variable(register))
            }
        };
        Walk::Iterated { iterator, end }
    }

    /// `object.name()`, or else `name(object)`.
    fn call_method(&mut self, object: &Value, name: Symbol) -> Option<Value> {
        let Some(Entity::Functions(candidates)) =
            self.cx.member(self.cx.types.class(object.ty)?, name)
        else {
            let mut free = Vec::new();
            self.cx.add_associated(object.ty, name, &mut free);
            let (free, values) =
                (Overloads { candidates: free.into(), explicit: None }, vec![object.clone()]);
            let function = self.cx.best_overload(&free, Arguments::new(None, &values))?;
            return Some(self.call_function(function, None, values));
        };
        Some(self.call_overloads(&candidates.into(), Some(object), Vec::new()))
    }
}
