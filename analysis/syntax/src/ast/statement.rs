//! Statements.

use super::{Declaration, Expr, TokenRange, Variable};
use crate::Symbol;

#[derive(Clone, Debug, PartialEq)]
pub struct CompoundStatement {
    pub statements: Vec<Stmt>,
    pub range: TokenRange,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub range: TokenRange,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    Empty,
    Expr(Expr),
    /// One for each declarator.
    Declarations(Vec<Declaration>),
    /// Also the body of a `try`, whose handlers are dropped.
    Block(CompoundStatement),
    If(Box<If>),
    Switch(Box<SwitchStatement>),
    /// `case x:`. Like `Default` and `Label` it is a marker: what it labels follows as its siblings.
    Case(Expr),
    Default,
    Label(Symbol),
    Loop(Box<Loop>),
    Break,
    Continue,
    Return(Option<Expr>),
    Goto(Symbol),
    Asm(Box<Asm>),
    Error,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConditionClause {
    Expr(Expr),
    Variable(Box<Variable>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct If {
    pub is_constexpr: bool,
    pub init: Option<Stmt>,
    pub condition: ConditionClause,
    pub then: Stmt,
    pub otherwise: Option<Stmt>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SwitchStatement {
    pub init: Option<Stmt>,
    pub condition: ConditionClause,
    pub body: CompoundStatement,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub kind: LoopKind,
    pub body: Stmt,
    pub unroll: Option<UnrollPragma>,
    /// `for (...)` or `while (...)`, without the body.
    pub header: TokenRange,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LoopKind {
    For {
        init: Option<Stmt>,
        condition: Option<ConditionClause>,
        step: Option<Expr>,
    },
    /// The declaration is a variable or a structured binding, with no initialiser.
    Range {
        declaration: Box<Declaration>,
        range: Expr,
    },
    While(ConditionClause),
    DoWhile(Expr),
}

/// `#pragma unroll`; `#pragma nounroll` has the count 1.
#[derive(Clone, Debug, PartialEq)]
pub struct UnrollPragma {
    pub count: Option<Expr>,
    pub range: TokenRange,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Asm {
    /// Adjacent literals joined, with their escapes resolved.
    pub template: String,
    pub is_volatile: bool,
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AsmOperand {
    /// The `x` of `[x] "r"(value)`.
    pub name: Option<Symbol>,
    /// Such as `=r` or `l`.
    pub constraint: String,
    pub value: Expr,
}
