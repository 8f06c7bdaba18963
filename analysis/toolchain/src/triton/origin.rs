//! Where in Python an entry came from, and whether a text is still that code.
//!
//! An entry keeps no Python, and its hash cannot be recomputed without Triton. Its first IR is a
//! plain translation, though, and gives the line of every operation, variable and constant. A text
//! fits if each statement still has those.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// What an operation's statement must contain: one of the words.
const SPELLINGS: [(&str, &[&str]); 6] = [
    ("tt.load", &["load"]),
    ("tt.store", &["store"]),
    ("tt.make_range", &["arange"]),
    ("tt.get_program_id", &["program_id"]),
    ("arith.remsi", &["%", "("]),
    ("arith.muli", &["*", "("]),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// As recorded, which may be on another machine.
    pub file: PathBuf,
    pub function: String,
    /// The line of its `def`.
    pub line: u32,
    /// The run-time parameters, in order; constants are not among them.
    pub parameters: Vec<String>,
    lines: BTreeMap<u32, LineFacts>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct LineFacts {
    variables: BTreeSet<String>,
    operations: BTreeSet<String>,
    constants: BTreeSet<String>,
}

/// The `#locN = loc(...)` definitions of an MLIR file.
struct Locations<'a>(HashMap<&'a str, &'a str>);

impl<'a> Locations<'a> {
    /// The file, the line and the variable that is being assigned.
    fn resolve(&self, mut text: &'a str) -> Option<(&'a str, u32, Option<&'a str>)> {
        let mut variable = None;
        for _ in 0..8 {
            if text.starts_with('#') {
                text = self.0.get(text.trim_end_matches(')'))?;
            }
            let (name, rest) = text.strip_prefix('"')?.split_once('"')?;
            match rest.strip_prefix('(') {
                Some(inner) => (variable, text) = (variable.or(Some(name)), inner),
                None => return Some((name, rest.split(':').nth(1)?.parse().ok()?, variable)),
            }
        }
        None
    }

    /// Of the `loc(...)` that ends a line.
    fn of_line(&self, line: &'a str) -> Option<(&'a str, u32, Option<&'a str>)> {
        self.resolve(line.rsplit_once(" loc(")?.1)
    }
}

impl Origin {
    pub(super) fn parse(ir: &str) -> Option<Self> {
        let locations =
            Locations(ir.lines().filter_map(|line| line.split_once(" = loc(")).collect());
        let mut lines = ir.lines().skip_while(|line| !line.contains("tt.func public @"));
        let (function, signature) = lines.next()?.split_once('@')?.1.split_once('(')?;
        let body: Vec<_> = lines.clone().take_while(|line| !line.starts_with("  }")).collect();
        let (file, line, _) = locations.of_line(lines.nth(body.len())?)?;
        let names =
            signature.split('%').skip(1).filter_map(|parameter| parameter.split(':').next());
        let mut origin = Self {
            file: file.into(),
            function: function.trim_matches('"').to_owned(),
            line,
            parameters: names.map(str::to_owned).collect(),
            lines: BTreeMap::new(),
        };
        for text in body {
            let Some((_, line, variable)) =
                locations.of_line(text).filter(|at| at.0 == file && at.1 >= line)
            else {
                continue;
            };
            let facts = origin.lines.entry(line).or_default();
            let mut words = text
                .split_once(" = ")
                .filter(|_| text.trim_start().starts_with('%'))
                .map_or(text, |(_, operation)| operation)
                .split_whitespace();
            let operation = words.next().unwrap_or_default();
            // A loop or a branch is named for the variables that it carries, which its head lacks.
            let is_control = operation.starts_with("scf.") || operation.starts_with('}');
            facts.variables.extend(variable.filter(|_| !is_control).map(str::to_owned));
            facts.operations.insert(operation.to_owned());
            if operation == "arith.constant" {
                facts.constants.extend(words.next().map(|value| {
                    value.trim_start_matches("dense<").trim_end_matches('>').to_owned()
                }));
            }
        }
        Some(origin)
    }

    /// From the `def` to the last line that gave an operation.
    pub fn lines(&self) -> RangeInclusive<u32> {
        self.line..=self.lines.keys().next_back().copied().unwrap_or(self.line)
    }

    /// Whether the function is defined where it was.
    pub fn is_defined_in(&self, text: &str) -> bool {
        let line = text.lines().nth(self.line.saturating_sub(1) as usize).unwrap_or_default();
        // TorchInductor has named a kernel's symbol apart from its function.
        words(line).next() == Some("def")
            && words(line).nth(1).is_some_and(|name| self.function.starts_with(name))
    }

    /// Whether each statement of the function still agrees with what was compiled from it.
    pub fn fits(&self, text: &str) -> bool {
        let agrees = |(lines, statement): (_, String)| self.agrees(lines, &statement);
        self.is_defined_in(text)
            && text.lines().count() >= *self.lines().end() as usize
            && statements(text, self.lines()).into_iter().skip(1).all(agrees)
    }

    /// Whether a statement has the variables, operations and factors that its lines compiled to.
    fn agrees(&self, lines: RangeInclusive<u32>, statement: &str) -> bool {
        let facts: Vec<_> = self.lines.range(lines).map(|(_, facts)| facts).collect();
        let has = |operation: &str| facts.iter().any(|facts| facts.operations.contains(operation));
        let is_constant = |factor: &str| {
            let mut constants = facts.iter().flat_map(|facts| &facts.constants);
            constants.any(|value| value.trim_start_matches('-') == factor)
        };
        let mut variables = facts.iter().flat_map(|facts| &facts.variables);
        let names_variables =
            variables.all(|name| words(statement).any(|word| name.split('.').next() == Some(word)));
        let spells_operations = SPELLINGS.iter().all(|(operation, words)| {
            !has(operation) || words.iter().any(|word| statement.contains(word))
        });
        let keeps_factors =
            has("arith.mulf") || facts.is_empty() || literal_factors(statement).all(is_constant);
        names_variables && spells_operations && keeps_factors
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator).filter(|word| !word.is_empty())
}

fn is_separator(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}

/// The statements that start within some lines, without comments. Brackets join lines.
fn statements(text: &str, within: RangeInclusive<u32>) -> Vec<(RangeInclusive<u32>, String)> {
    let (mut statements, mut statement, mut depth) = (Vec::new(), String::new(), 0);
    let mut first = *within.start();
    for (line, number) in text.lines().zip(1..).skip_while(|(_, number)| number < within.start()) {
        let code = line.split('#').next().unwrap_or(line);
        statement += code;
        depth += code.matches(['(', '[']).count() as i64 - code.matches([')', ']']).count() as i64;
        if depth <= 0 && !code.ends_with('\\') {
            statements.push((first..=number, std::mem::take(&mut statement)));
            (first, depth) = (number + 1, 0);
            if !within.contains(&first) {
                break;
            }
        }
    }
    statements
}

/// The integers that multiply a variable. Those beside a name in capitals are left out, as the name
/// is by custom a constant, and the product is then folded.
fn literal_factors(statement: &str) -> impl Iterator<Item = &str> {
    let operands = statement.split('*').zip(statement.split('*').skip(1));
    operands.filter_map(|(left, right)| {
        let left = left.trim_end().rsplit(is_separator).next()?;
        let right = right.trim_start().split(is_separator).next()?;
        let is_literal = |word: &str| word.parse::<u64>().is_ok();
        let is_variable = |word: &str| word.chars().any(char::is_lowercase);
        [(left, right), (right, left)]
            .into_iter()
            .find(|&(one, other)| is_literal(one) && is_variable(other))
            .map(|pair| pair.0)
    })
}
