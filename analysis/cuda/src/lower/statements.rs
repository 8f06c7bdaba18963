//! Statements other than loops. Code that no jump reaches is skipped.

use gpulint_ir::{BranchKind, Terminator};
use gpulint_syntax::Symbol;
use gpulint_syntax::ast::{
    BinaryOperator, CompoundStatement, ConditionClause, If, Stmt, StmtKind, SwitchStatement,
};

use super::body::{Exit, JumpLabel, Targets};
use super::{Lowerer, Value};
use crate::types::Ty;

/// Calls `visit` on a `case`, `default` or label, or on those of a block.
fn visit_markers<'a>(statement: &'a Stmt, visit: &mut impl FnMut(&'a Stmt)) {
    match &statement.kind {
        StmtKind::Case(_) | StmtKind::Default | StmtKind::Label(_) => visit(statement),
        StmtKind::Block(block) => {
            block.statements.iter().for_each(|inner| visit_markers(inner, visit))
        }
        _ => {}
    }
}

fn has_marker(statement: &Stmt) -> bool {
    let mut found = false;
    visit_markers(statement, &mut |_| found = true);
    found
}

impl<'a> Lowerer<'_, 'a> {
    pub fn statements(&mut self, statements: &'a [Stmt]) {
        let (mut last_marker, outer_variables) = (None, self.body.undestroyed.len());
        for (position, statement) in statements.iter().enumerate() {
            if !self.body.is_live() && !has_marker(statement) {
                let last =
                    *last_marker.get_or_insert_with(|| statements.iter().rposition(has_marker));
                if last.is_none_or(|last| last < position) {
                    break;
                }
                // A jump may pass a declaration whose name is used later.
                if !matches!(statement.kind, StmtKind::Declarations(_)) {
                    continue;
                }
            }
            self.statement(statement);
        }
        self.destroy_variables(outer_variables, None);
        self.body.undestroyed.truncate(outer_variables);
    }

    /// A statement in a scope of its own.
    pub fn substatement(&mut self, statement: &'a Stmt) {
        self.within(self.cx.scope, |this| this.statements(std::slice::from_ref(statement)));
    }

    pub fn statement(&mut self, statement: &'a Stmt) {
        if !self.body.is_scratch {
            self.cx.recover_at_statement();
        }
        let site = self.cx.site(statement.range);
        self.at(site, |this| {
            if this.bounded(|this| this.statement_kind(statement)).is_none() {
                this.too_complex();
            }
        });
    }

    fn statement_kind(&mut self, statement: &'a Stmt) {
        match &statement.kind {
            StmtKind::Empty => {}
            StmtKind::Expr(expression) => _ = self.expression(expression),
            StmtKind::Declarations(declarations) => {
                declarations.iter().for_each(|declaration| self.declaration(declaration))
            }
            StmtKind::Block(block) => {
                self.within(self.cx.scope, |this| this.statements(&block.statements))
            }
            StmtKind::If(syntax) => self.within(self.cx.scope, |this| this.if_statement(syntax)),
            StmtKind::Switch(syntax) => self.within(self.cx.scope, |this| this.switch(syntax)),
            StmtKind::Loop(syntax) => {
                self.within(self.cx.scope, |this| this.loop_statement(syntax))
            }
            StmtKind::Case(_) | StmtKind::Default => {
                match self.body.cases.iter().rfind(|(range, _)| *range == statement.range) {
                    Some(&(_, block)) => self.body.enter(block),
                    None => _ = self.unsupported("a `case` is nested in another statement", &[]),
                }
            }
            StmtKind::Label(name) => self.reach_label(*name),
            StmtKind::Goto(name) => self.go_to(*name),
            StmtKind::Break => self.jump_out(self.body.breaks.last().copied()),
            StmtKind::Continue => self.jump_out(self.body.continues.last().copied()),
            StmtKind::Return(value) => self.return_statement(value.as_ref()),
            StmtKind::Asm(asm) => self.assembly(asm),
            StmtKind::Error => _ = self.syntax_error(),
        }
    }

    fn jump_out(&mut self, target: Option<Exit>) {
        match target {
            Some(Exit { block, variables }) => {
                self.destroy_variables(variables, None);
                self.body.leave(Terminator::Jump(block));
            }
            None => _ = self.syntax_error(),
        }
    }

    fn label(&mut self, name: Symbol) -> &mut JumpLabel {
        let known = self.body.labels.iter().position(|label| label.name == name);
        let position = known.unwrap_or_else(|| {
            let block = self.body.new_block();
            self.body.labels.push(JumpLabel { name, block, variables: None, waiting: Vec::new() });
            self.body.labels.len() - 1
        });
        &mut self.body.labels[position]
    }

    fn go_to(&mut self, name: Symbol) {
        let &mut JumpLabel { mut block, variables, .. } = self.label(name);
        match variables {
            Some(variables) => self.destroy_variables(variables, None),
            None if self.body.undestroyed.is_empty() => {}
            None => {
                block = self.body.new_block();
                let variables = self.body.undestroyed.clone();
                self.label(name).waiting.push((block, variables));
            }
        }
        self.body.leave(Terminator::Jump(block));
    }

    /// No jump may enter the scope of a variable with a destructor, so those in scope here are the
    /// first of those at each `goto`.
    fn reach_label(&mut self, name: Symbol) {
        let kept = self.body.undestroyed.len();
        let label = self.label(name);
        label.variables = Some(kept);
        let (block, waiting) = (label.block, std::mem::take(&mut label.waiting));
        for (start, variables) in waiting {
            self.body.terminate(Terminator::Jump(block), start);
            self.destroy_all(variables.get(kept..).unwrap_or_default());
        }
        // A later `goto` may come back here.
        self.body.revive(block);
        self.body.enter(block);
    }

    /// GNU's `({ ...; value; })`.
    pub fn statement_expression(&mut self, block: &'a CompoundStatement) -> Value {
        self.within(self.cx.scope, |this| match block.statements.split_last() {
            Some((Stmt { kind: StmtKind::Expr(last), .. }, before)) => {
                this.statements(before);
                this.expression(last)
            }
            _ => {
                this.statements(&block.statements);
                Value::void()
            }
        })
    }

    fn condition_value(&mut self, condition: &'a ConditionClause) -> Value {
        match condition {
            ConditionClause::Expr(expression) => self.expression(expression),
            ConditionClause::Variable(variable) => {
                self.local_variable(variable);
                let (entity, site) =
                    (self.cx.resolve_path(&variable.name), self.cx.site(variable.declarator));
                self.named(&variable.name, entity).at(site)
            }
        }
    }

    /// Branches on a statement's condition, and goes on where it holds.
    pub fn test(&mut self, condition: &'a ConditionClause, kind: BranchKind) -> Targets {
        if let ConditionClause::Expr(expression) = condition {
            let site = self.cx.site(expression.range);
            let to = self.body.targets(kind, site);
            self.condition(expression, to);
            return to;
        }
        let value = self.condition_value(condition);
        let (holds, to) = (self.convert(&value, Ty::BOOL), self.body.targets(kind, value.site));
        self.body.branch(holds, to);
        to
    }

    fn if_statement(&mut self, syntax: &'a If) {
        syntax.init.iter().for_each(|init| self.statement(init));
        if let (true, ConditionClause::Expr(condition)) = (syntax.is_constexpr, &syntax.condition)
            && let Some(holds) = self.cx.constant_integer(condition)
        {
            let arm = if holds != 0 { Some(&syntax.then) } else { syntax.otherwise.as_ref() };
            return arm.into_iter().for_each(|arm| self.substatement(arm));
        }
        let to = self.test(&syntax.condition, BranchKind::If);
        self.substatement(&syntax.then);
        let Some(otherwise) = &syntax.otherwise else { return self.body.enter(to.otherwise) };
        let end = self.body.new_block();
        self.body.terminate(Terminator::Jump(end), to.otherwise);
        self.substatement(otherwise);
        self.body.enter(end);
    }

    fn switch(&mut self, syntax: &'a SwitchStatement) {
        syntax.init.iter().for_each(|init| self.statement(init));
        let value = self.condition_value(&syntax.condition);
        let value = self.as_builtin(value);
        let value = self.converted(&value, self.cx.types.promoted(value.ty));
        let mut markers = Vec::new();
        for statement in &syntax.body.statements {
            visit_markers(statement, &mut |marker| markers.push(marker));
        }

        let (outer_cases, end) = (self.body.cases.len(), self.body.new_block());
        let mut default = end;
        for marker in markers {
            let to = self.body.targets(BranchKind::Switch, value.site);
            self.body.cases.push((marker.range, to.then));
            match &marker.kind {
                StmtKind::Case(label) if self.body.is_live() => {
                    let label = self.expression(label);
                    let label = self.converted(&label, value.ty);
                    let matches =
                        self.binary(BinaryOperator::Equal, value.clone(), label).operand();
                    self.body.branch(matches, to);
                    self.body.builder.switch_to(to.otherwise);
                }
                StmtKind::Default => default = to.then,
                _ => {}
            }
        }
        self.body.leave(Terminator::Jump(default));
        self.body.breaks.push(self.body.exit_to(end));
        self.statements(&syntax.body.statements);
        self.body.breaks.pop();
        self.body.cases.truncate(outer_cases);
        self.body.enter(end);
    }
}
