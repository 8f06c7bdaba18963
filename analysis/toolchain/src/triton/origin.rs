//! Where in Python an entry came from, and what its first IR records of that code.
//!
//! From Triton 3.4 on that IR is `NAME.source`, a plain translation. Before, it is `NAME.ttir`, in
//! which calls are inlined, products are folded, and constants have lost their lines.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use crate::binary::line_table::LineTable;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// As recorded, which may be on another machine.
    pub file: PathBuf,
    /// The kernel's symbol.
    pub function: String,
    /// The line of its `def`.
    pub line: u32,
    /// The run-time parameters, in order; constants are not among them.
    pub parameters: Vec<String>,
    /// What the entry's files are named after: the Python function, whatever its `repr` says.
    pub(super) stem: String,
    /// Of the kernel, and of the functions of its file that it calls.
    pub(super) lines: BTreeMap<u32, LineFacts>,
    /// Whether columns count from 1 in the file, and not from 0 at the `def`.
    pub(super) has_file_columns: bool,
    /// For optimised IR, the whole numbers among the kernel's constants.
    pub(super) hoisted_constants: Option<BTreeSet<u64>>,
    /// The file's size in bytes, for an entry that has no IR.
    pub(super) size: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct LineFacts {
    pub columns: BTreeSet<u32>,
    pub variables: BTreeSet<String>,
    pub operations: BTreeSet<String>,
    /// Whole numbers, without their sign.
    pub constants: BTreeSet<u64>,
}

struct Location<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    /// The variable that is being assigned.
    variable: Option<&'a str>,
}

/// The `#locN = loc(...)` definitions of an MLIR file.
struct Locations<'a>(HashMap<&'a str, &'a str>);

impl<'a> Locations<'a> {
    /// Of the `loc(...)` that ends a line. For inlined code, it is the place in the callee.
    fn of_line(&self, line: &'a str) -> Option<Location<'a>> {
        let mut text = line.strip_suffix(')')?.rsplit_once(" loc(")?.1;
        let mut variable = None;
        for _ in 0..32 {
            if let Some(call) = text.strip_prefix("callsite(") {
                text = call;
            } else if text.starts_with('#') {
                text = self.0.get(text.split([')', ' ']).next()?)?;
            } else {
                let (name, rest) = text.strip_prefix('"')?.split_once('"')?;
                let Some(inner) = rest.strip_prefix('(') else {
                    let mut numbers = rest.split([':', ')', ' ']).skip(1).map(|it| it.parse().ok());
                    let (line, column) = (numbers.next()??, numbers.next()??);
                    return Some(Location { file: name, line, column, variable });
                };
                (variable, text) = (variable.or(Some(name)), inner);
            }
        }
        None
    }
}

/// The operation of a line of IR, and its value if it is a constant and a whole number.
fn operation(line: &str) -> (&str, Option<u64>) {
    let assigned = line.split_once(" = ").filter(|_| line.trim_start().starts_with('%'));
    let mut words = assigned.map_or(line, |(_, operation)| operation).split_whitespace();
    let name = words.next().unwrap_or_default();
    let value = words.next().filter(|_| name == "arith.constant");
    let digits = value.map(|value| value.trim_start_matches("dense<").trim_matches(['-', '>']));
    let whole = |digits: &str| {
        let float = || digits.parse::<f64>().ok().filter(|number| number.fract() == 0.0);
        digits.parse().ok().or_else(|| float().map(|number| number as u64))
    };
    (name, digits.and_then(whole))
}

impl Origin {
    pub(super) fn of_ir(ir: &str, stem: &str, is_optimised: bool) -> Option<Self> {
        let (definitions, code): (Vec<_>, Vec<_>) =
            ir.lines().partition(|line| line.starts_with('#'));
        let locations =
            Locations(definitions.iter().filter_map(|line| line.split_once(" = loc(")).collect());
        let mut kernel = code.iter().skip_while(|line| !line.contains("tt.func public @"));
        let (function, signature) = kernel.next()?.split_once('@')?.1.split_once('(')?;
        let start = locations.of_line(kernel.find(|line| line.starts_with("  }"))?)?;
        let names =
            signature.split('%').skip(1).filter_map(|parameter| parameter.split(':').next());
        let mut origin = Self {
            file: start.file.into(),
            function: function.trim_matches('"').to_owned(),
            line: start.line,
            parameters: names.map(str::to_owned).collect(),
            stem: stem.to_owned(),
            has_file_columns: start.column > 0,
            hoisted_constants: is_optimised
                .then(|| code.iter().filter_map(|line| operation(line).1).collect()),
            ..Self::default()
        };
        for text in code {
            let at = locations.of_line(text).filter(|at| at.file == start.file && at.line > 0);
            let Some(Location { line, column, variable, .. }) = at else { continue };
            let (facts, (name, constant)) =
                (origin.lines.entry(line).or_default(), operation(text));
            // A loop or a branch is named for the variables that it carries, which its head lacks.
            let is_control = name.starts_with("scf.") || name.starts_with('}');
            facts.variables.extend(variable.filter(|_| !is_control).map(str::to_owned));
            facts.columns.insert(column);
            facts.operations.insert(name.to_owned());
            facts.constants.extend(constant);
        }
        Some(origin)
    }

    /// For an entry that has only a cubin or a code object, whose line table starts at the `def`.
    pub(super) fn of_binary(code: &[u8], stem: &str) -> Option<Self> {
        let table = LineTable::read(code, ".debug_line")?;
        let start = table.sequences.first()?.first()?;
        let file = table.file(start)?;
        let rows = table.sequences.iter().flatten().filter(|row| row.file == start.file);
        Some(Self {
            file: file.path.clone(),
            function: stem.to_owned(),
            line: start.line,
            stem: stem.to_owned(),
            lines: rows.map(|row| (row.line, LineFacts::default())).collect(),
            size: file.size,
            ..Self::default()
        })
    }
}
