//! The statements of a Python function, with what Triton's IR must show of each.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use tree_sitter::Node;

use super::python::{PythonModule, descendants, lines};

/// The calls of Triton's library whose results are never constants.
const RUN_TIME_CALLS: [&str; 4] = ["program_id", "num_programs", "arange", "load"];
const MAX_NESTING: u32 = 32;

/// A simple statement, the head of a compound one, or several of those that share a line.
pub(super) struct Statement<'m> {
    pub lines: RangeInclusive<u32>,
    pub tokens: Vec<Token<'m>>,
    pub literals: Vec<Literal<'m>>,
    /// It stores, and every specialisation reaches it, so no release leaves it out.
    pub is_essential: bool,
}

pub(super) struct Token<'m> {
    pub text: &'m str,
    pub line: u32,
    /// In bytes, from 0.
    pub column: u32,
}

/// An integer that an arithmetic operator combines with a run-time value.
pub(super) struct Literal<'m> {
    pub value: u64,
    pub operator: &'m str,
    /// In `pid * 2 * BLOCK`, an optimiser may leave only the product of the constants.
    pub may_be_folded: bool,
}

#[derive(Clone, Copy)]
struct Value {
    /// It is surely no `constexpr`.
    is_run_time: bool,
    may_be_product: bool,
}

const UNKNOWN: Value = Value { is_run_time: false, may_be_product: true };
const RUN_TIME: Value = Value { is_run_time: true, may_be_product: false };

struct Reader<'m> {
    module: &'m PythonModule,
    /// What holds for every assignment so far.
    variables: HashMap<&'m str, Value>,
    /// The function's own block, until a `return` that may keep Triton from the rest.
    reached: Option<Node<'m>>,
}

fn is_statement(node: &Node<'_>) -> bool {
    let is_in_block = node.is_named() && node.parent().is_some_and(|it| it.kind() == "block");
    node.kind() == "elif_clause" || is_in_block && node.kind() != "comment"
}

fn is_outside_head(node: &Node<'_>) -> bool {
    matches!(node.kind(), "block" | "elif_clause" | "else_clause" | "comment")
}

/// Triton does not translate the side that a `constexpr` rules out.
fn may_not_run(node: &Node<'_>) -> bool {
    is_outside_head(node)
        || matches!(
            node.kind(),
            "conditional_expression" | "boolean_operator" | "lambda" | "list_comprehension"
        )
}

/// `parameters` are those that have run-time values.
pub(super) fn of<'m>(
    module: &'m PythonModule,
    function: Node<'m>,
    parameters: &'m [String],
) -> Vec<Statement<'m>> {
    let variables = parameters.iter().map(|name| (name.as_str(), RUN_TIME)).collect();
    let mut reader = Reader { module, variables, reached: function.child_by_field_name("body") };
    let mut statements: Vec<Statement<'_>> = Vec::new();
    for node in descendants(function, |_| false).into_iter().skip(1).filter(is_statement) {
        let mut next = reader.statement(node);
        match statements.last_mut().filter(|last| last.lines.contains(next.lines.start())) {
            Some(last) => {
                last.lines = *last.lines.start()..=*next.lines.end();
                last.tokens.append(&mut next.tokens);
                last.literals.append(&mut next.literals);
            }
            None => statements.push(next),
        }
    }
    statements
}

impl<'m> Reader<'m> {
    fn statement(&mut self, node: Node<'m>) -> Statement<'m> {
        let own = descendants(node, is_outside_head);
        let leaves = || own.iter().filter(|node| node.child_count() == 0);
        let tokens = leaves().map(|&leaf| Token {
            text: self.module.text(leaf),
            line: *lines(leaf).start(),
            column: leaf.start_position().column as u32,
        });
        let translated = descendants(node, may_not_run);
        let is_store = |&node: &Node<'_>| self.module.field(node, "function").ends_with(".store");
        let statement = Statement {
            lines: *lines(node).start()..=*lines(*leaves().next_back().unwrap_or(&node)).end(),
            tokens: tokens.collect(),
            literals: translated.iter().filter_map(|&node| self.literal(node)).collect(),
            is_essential: node.parent() == self.reached && translated.iter().any(is_store),
        };
        self.reached.take_if(|_| node.kind() == "return_statement");
        for node in own.iter().filter(|node| matches!(node.kind(), "assignment" | "for_statement"))
        {
            self.assign(*node);
        }
        statement
    }

    fn assign(&mut self, assignment: Node<'m>) {
        let Some(target) = assignment.child_by_field_name("left") else { return };
        let value = match assignment.child_by_field_name("right") {
            Some(value) if assignment.kind() == "assignment" && target.kind() == "identifier" => {
                self.value(value, MAX_NESTING)
            }
            _ => UNKNOWN,
        };
        for name in descendants(target, |_| false) {
            let known = self.variables.entry(self.module.text(name)).or_insert(value);
            known.is_run_time &= value.is_run_time;
            known.may_be_product |= value.may_be_product;
        }
    }

    fn is_product(&self, node: Node<'_>) -> bool {
        node.kind() == "binary_operator" && self.module.field(node, "operator") == "*"
    }

    fn literal(&self, node: Node<'_>) -> Option<Literal<'m>> {
        let left = node.child_by_field_name("left").filter(|_| node.kind() == "binary_operator")?;
        let right = node.child_by_field_name("right")?;
        let (value, other) =
            [(left, right), (right, left)].into_iter().find_map(|(one, other)| {
                Some((self.module.text(one).parse().ok()?, self.value(other, MAX_NESTING)))
            })?;
        let mut outer = std::iter::successors(node.parent(), Node::parent);
        let user = outer.find(|it| !matches!(it.kind(), "parenthesized_expression" | "subscript"));
        let may_be_folded = other.may_be_product || user.is_some_and(|user| self.is_product(user));
        let operator = self.module.field(node, "operator");
        other.is_run_time.then_some(Literal { value, operator, may_be_folded })
    }

    fn value(&self, node: Node<'_>, depth: u32) -> Value {
        let of = |child: Option<Node<'_>>| {
            child.filter(|_| depth > 0).map_or(UNKNOWN, |child| self.value(child, depth - 1))
        };
        match node.kind() {
            "identifier" => *self.variables.get(self.module.text(node)).unwrap_or(&UNKNOWN),
            "parenthesized_expression" => of(node.named_child(0)),
            "subscript" => of(node.child_by_field_name("value")),
            "binary_operator" => {
                let [left, right] =
                    ["left", "right"].map(|side| of(node.child_by_field_name(side)));
                // A sum with a constant 0 is its other side.
                let may_be_product = self.is_product(node)
                    || left.may_be_product && !right.is_run_time
                    || right.may_be_product && !left.is_run_time;
                Value { is_run_time: left.is_run_time || right.is_run_time, may_be_product }
            }
            "call" => match self.module.field(node, "function").rsplit_once('.') {
                Some((_, name)) if RUN_TIME_CALLS.contains(&name) => RUN_TIME,
                _ => UNKNOWN,
            },
            _ => UNKNOWN,
        }
    }
}
