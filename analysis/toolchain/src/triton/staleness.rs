//! Whether a Python file is still the code that an entry was compiled from.
//!
//! An entry keeps no Python, and its hash cannot be recomputed without Triton. Its first IR gives the
//! line and column of every operation, though. A file fits if a token starts at each of those, and
//! each statement still has its variables, operations and integer operands.

use tree_sitter::Node;

use super::origin::{LineFacts, Origin};
use super::python::{PythonFunction, PythonModule, lines};
use super::statements::{self, Literal, Statement};

/// The statement of an operation has a token that holds one of these.
const SPELLINGS: [(&str, &[&str]); 8] = [
    ("tt.load", &["load"]),
    ("tt.store", &["store"]),
    ("tt.make_range", &["arange"]),
    ("tt.get_program_id", &["program_id"]),
    ("arith.remsi", &["%", "mod"]),
    ("arith.divsi", &["/", "div"]),
    ("arith.shli", &["<<"]),
    ("arith.muli", &["*", "mul"]),
];

/// The operations whose constant an optimiser leaves as it was written.
const UNFOLDED: [(&str, &str); 4] =
    [("//", "arith.divsi"), ("%", "arith.remsi"), ("<<", "arith.shli"), (">>", "arith.shrsi")];

/// An integer operand of these becomes a floating-point constant.
const FLOATING: [&str; 5] = ["arith.addf", "arith.subf", "arith.mulf", "arith.divf", "arith.remf"];
/// Up to this, even `bfloat16` holds every integer.
const MAX_EXACT: u64 = 256;

impl Origin {
    fn definition<'m>(&self, module: &'m PythonModule) -> Option<Node<'m>> {
        module.definitions().into_iter().find(|&function| {
            // TorchInductor has named a kernel apart from its function.
            *lines(function).start() == self.line
                && self.stem.starts_with(module.field(function, "name"))
        })
    }

    /// The kernel's function, if it is defined where it was.
    pub fn function_in(&self, module: &PythonModule) -> Option<PythonFunction> {
        self.definition(module).map(|function| module.describe(function))
    }

    /// Whether the kernel, and the functions of its file that it calls, agree with what was compiled.
    /// `size` is that of the file, in bytes.
    pub fn fits(&self, module: &PythonModule, size: u64) -> bool {
        let Some(kernel) = self.definition(module) else { return false };
        let definitions = module.definitions();
        let innermost = |line| definitions.iter().rfind(|&&it| lines(it).contains(line)).copied();
        let Some(mut functions) = self.lines.keys().map(innermost).collect::<Option<Vec<_>>>()
        else {
            return false;
        };
        functions.dedup();
        self.size.is_none_or(|recorded| recorded == size)
            && functions.into_iter().all(|function| {
                let parameters = if function == kernel { &self.parameters[..] } else { &[] };
                self.fits_function(function, &statements::of(module, function, parameters))
            })
    }

    fn fits_function(&self, function: Node<'_>, statements: &[Statement<'_>]) -> bool {
        let Some(first) = statements.first() else { return false };
        let (start, end) = (*first.lines.start(), *lines(function).end());
        let mut in_body = self.lines.range(start..=end.max(start));
        let indentation = function.start_position().column as u32;
        let is_at_token = |(&line, facts): (&u32, &LineFacts)| {
            let Some(statement) = statements.iter().find(|it| it.lines.contains(&line)) else {
                return false;
            };
            // The function's own place is on its first line too.
            let is_on_def = line == *lines(function).start();
            facts.columns.iter().all(|&recorded| {
                let column = match self.has_file_columns {
                    true => recorded.saturating_sub(1),
                    false => recorded.saturating_add(indentation),
                };
                is_on_def
                    || statement.tokens.iter().any(|it| (it.line, it.column) == (line, column))
            })
        };
        // An optimiser spells out the addresses of a block pointer at its load or store.
        let has_generated_code = self.hoisted_constants.is_some()
            && statements.iter().flat_map(|statement| &statement.tokens).any(|token| {
                ["block_ptr", "descriptor"].iter().any(|word| token.text.contains(word))
            });
        in_body.all(is_at_token)
            && (has_generated_code || statements.iter().all(|statement| self.agrees(statement)))
    }

    fn agrees(&self, statement: &Statement<'_>) -> bool {
        let facts: Vec<_> = self.lines.range(statement.lines.clone()).map(|(_, it)| it).collect();
        let has = |operation: &str| facts.iter().any(|facts| facts.operations.contains(operation));
        let tokens = || statement.tokens.iter().map(|token| token.text);
        let mut variables = facts.iter().flat_map(|facts| &facts.variables);
        let names_variables =
            variables.all(|name| tokens().any(|token| name.split('.').next() == Some(token)));
        let spells_operations = SPELLINGS.iter().all(|(operation, words)| {
            !has(operation) || tokens().any(|token| words.iter().any(|word| token.contains(word)))
        });
        let is_compiled = |&Literal { value, operator, may_be_folded }: &Literal<'_>| {
            let Some(all) = &self.hoisted_constants else {
                return facts.iter().any(|facts| facts.constants.contains(&value));
            };
            match operator {
                _ if value <= 1 => true,
                "*" if may_be_folded || !has("arith.muli") => {
                    all.iter().any(|constant| constant.is_multiple_of(value))
                }
                "*" => all.contains(&value),
                _ => {
                    let is_kept = UNFOLDED.iter().any(|&(own, name)| own == operator && has(name));
                    !is_kept || all.contains(&value)
                }
            }
        };
        if facts.iter().all(|facts| facts.operations.is_empty()) {
            let has_ir = self.lines.values().any(|facts| !facts.operations.is_empty());
            return !(has_ir && statement.is_essential);
        }
        let may_be_rounded =
            |literal: &Literal<'_>| literal.value > MAX_EXACT && FLOATING.into_iter().any(has);
        let keeps_literals =
            statement.literals.iter().all(|it| is_compiled(it) || may_be_rounded(it));
        names_variables && spells_operations && keeps_literals
    }
}
