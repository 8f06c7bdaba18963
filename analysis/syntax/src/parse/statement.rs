//! Statements.

use smallvec::{SmallVec, smallvec};

use super::mask::Fragment;
use super::{Converter, Node, token_range};
use crate::ast::{
    CompoundStatement, ConditionClause, DeclarationKind, If, Loop, LoopKind, Stmt, StmtKind,
    SwitchStatement, UnrollPragma,
};
use crate::token::Kind;

impl Converter<'_> {
    /// The block whose `{` is at `open`.
    pub(super) fn block(&mut self, open: usize) -> CompoundStatement {
        let tokens = self.body(open);
        let range = token_range(open..self.tokens.len().min(tokens.end + 1));
        let failed = |range| Stmt { kind: StmtKind::Error, range };
        CompoundStatement {
            statements: self.sequence(Fragment::Statements, tokens, Self::add_statement, failed),
            range,
        }
    }

    /// Adds a statement; for a label, the label and then what it labels.
    fn add_statement(&mut self, node: Node, output: &mut Vec<Stmt>) {
        let mut pending: SmallVec<[Node; 2]> = smallvec![node];
        while let Some(node) = pending.pop() {
            let is_case = node.kind() == "case_statement";
            if !is_case && node.kind() != "labeled_statement" {
                let kind = self
                    .node(node.tokens(), |this| this.statement_kind(node))
                    .unwrap_or(StmtKind::Error);
                let start = if matches!(kind, StmtKind::Declarations(_)) {
                    node.masked_start()
                } else {
                    node.start()
                };
                output.push(Stmt { kind, range: token_range(start..node.end()) });
                continue;
            }
            let label = node.field(if is_case { "value" } else { "label" });
            let kind = match label {
                Some(value) if is_case => StmtKind::Case(self.expression(value)),
                Some(name) => StmtKind::Label(self.tokens[name.start()].text),
                None => StmtKind::Default,
            };
            output.push(Stmt {
                kind,
                range: token_range(node.start()..label.map_or(node.start() + 1, Node::end) + 1),
            });
            let labelled: Vec<_> = node.children().skip(usize::from(label.is_some())).collect();
            pending.extend(labelled.into_iter().rev());
        }
    }

    fn statement(&mut self, node: Node) -> Stmt {
        let mut statements = Vec::new();
        self.add_statement(node, &mut statements);
        let range = token_range(node.tokens());
        match <[Stmt; 1]>::try_from(statements) {
            Ok([statement]) => statement,
            Err(statements) => {
                Stmt { kind: StmtKind::Block(CompoundStatement { statements, range }), range }
            }
        }
    }

    fn statement_kind(&mut self, node: Node) -> Option<StmtKind> {
        let first = self.kind(node.start());
        Some(match node.kind() {
            _ if first == Kind::Asm => StmtKind::Asm(Box::new(self.asm(node.tokens())?)),
            "expression_statement"
                if !matches!(first, Kind::Using | Kind::Namespace | Kind::StaticAssert) =>
            {
                node.first_child().map_or(StmtKind::Empty, |expression| {
                    StmtKind::Expr(self.expression(expression))
                })
            }
            "compound_statement" => StmtKind::Block(self.block(node.start())),
            "try_statement" => StmtKind::Block(self.block(node.field("body")?.start())),
            "if_statement" => StmtKind::If(Box::new(self.branch(node)?)),
            "switch_statement" => {
                let (init, condition) = self.condition_clause(node.field("condition")?)?;
                StmtKind::Switch(Box::new(SwitchStatement {
                    init,
                    condition,
                    body: self.block(node.field("body")?.start()),
                }))
            }
            "for_statement" | "for_range_loop" | "while_statement" | "do_statement" => {
                StmtKind::Loop(self.repetition(node)?)
            }
            "break_statement" => StmtKind::Break,
            "continue_statement" => StmtKind::Continue,
            "return_statement" => {
                StmtKind::Return(node.first_child().map(|value| self.expression(value)))
            }
            "goto_statement" => StmtKind::Goto(self.identifier(node.start() + 1)?.name),
            // `FOR_EACH(i, n) { ... }` from a missing header.
            "function_definition"
                if self.kind(node.field("body")?.masked_start() - 1) == Kind::CloseParen =>
            {
                return None;
            }
            _ => StmtKind::Declarations(self.declaration(node, Fragment::Statements)),
        })
    }

    fn branch(&mut self, node: Node) -> Option<If> {
        let (init, condition) = self.condition_clause(node.field("condition")?)?;
        Some(If {
            is_constexpr: self.kind(node.start() + 1) == Kind::Specifier,
            init,
            condition,
            then: self.statement(node.field("consequence")?),
            otherwise: node
                .field("alternative")
                .and_then(Node::first_child)
                .map(|branch| self.statement(branch)),
        })
    }

    fn condition_clause(&mut self, node: Node) -> Option<(Option<Stmt>, ConditionClause)> {
        let init =
            node.field("initializer").and_then(Node::first_child).map(|init| self.statement(init));
        let value = node.field("value")?;
        if value.kind() != "declaration" {
            return Some((init, ConditionClause::Expr(self.expression(value))));
        }
        match self.declaration(value, Fragment::Statements).pop()?.kind {
            DeclarationKind::Variable(variable) => {
                Some((init, ConditionClause::Variable(variable)))
            }
            _ => None,
        }
    }

    fn repetition(&mut self, node: Node) -> Option<Box<Loop>> {
        let body = node.field("body")?;
        let mut header = node.start()..body.masked_start();
        let kind = match node.kind() {
            "for_statement" => LoopKind::For {
                init: node.field("initializer").map(|init| match init.kind() {
                    "declaration" => self.statement(init),
                    _ => Stmt {
                        kind: StmtKind::Expr(self.expression(init)),
                        range: token_range(init.tokens()),
                    },
                }),
                condition: node
                    .field("condition")
                    .map(|condition| ConditionClause::Expr(self.expression(condition))),
                step: node.field("update").map(|step| self.expression(step)),
            },
            "for_range_loop" if node.field("initializer").is_none() => LoopKind::Range {
                declaration: Box::new(self.loop_variable(node)?),
                range: self.expression(node.field("right")?),
            },
            "while_statement" => {
                LoopKind::While(self.condition_clause(node.field("condition")?)?.1)
            }
            "do_statement" => {
                let condition = node.field("condition")?;
                header = body.end()..condition.end();
                LoopKind::DoWhile(self.expression(condition.first_child()?))
            }
            _ => return None,
        };
        let unroll = self.unroll_before(node);
        Some(Box::new(Loop {
            kind,
            body: self.statement(body),
            unroll,
            header: token_range(header),
        }))
    }

    fn unroll_before(&mut self, node: Node) -> Option<UnrollPragma> {
        let pragma = self.outline.find(node.masked_start()..node.start(), Kind::Unroll)?;
        let count = self.outline.inside(pragma + 1);
        Some(UnrollPragma {
            count: (!count.is_empty()).then(|| self.expression_in(count)),
            range: token_range(pragma..self.outline.after(pragma + 1)),
        })
    }
}
