//! The top level of a PTX file.

use gpulint_ir::KernelAttributes;
use rustc_hash::FxHashMap;

use super::lexer::{Lexer, Token};
use super::{StateSpace, Text, Variable};

/// Garbage has a problem at every turn, and the first few say all there is to say.
const MAX_PROBLEMS: usize = 20;

/// The index of a PTX file: its functions, variables and source files.
#[derive(Debug, Default)]
pub struct Module<'a> {
    /// The architecture in `.target`, such as `sm_90a`. Text without one is not PTX.
    pub target: Option<&'a str>,
    /// What could not be read outside of function bodies.
    pub problems: Vec<ParseError>,
    /// The paths by their numbers, as they are spelled.
    pub(crate) files: FxHashMap<u32, &'a str>,
    pub(crate) variables: FxHashMap<&'a str, Variable<'a>>,
    pub(crate) entries: Vec<Routine<'a>>,
    pub(crate) functions: FxHashMap<&'a str, Routine<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// The line of the PTX text.
    pub line: u32,
    pub message: String,
}

/// An `.entry` or `.func` with a body.
#[derive(Debug)]
pub(crate) struct Routine<'a> {
    pub symbol: &'a str,
    pub line: u32,
    pub result: Option<Variable<'a>>,
    pub parameters: Vec<Variable<'a>>,
    pub attributes: KernelAttributes,
    /// With its braces.
    pub body: Text<'a>,
    pub is_truncated: bool,
}

impl<'a> Module<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut module = Self::default();
        let mut lexer = Lexer::new(Text { text: text.trim_matches(['\u{feff}', '\0']), line: 1 });
        while lexer.token != Token::End {
            let line = lexer.line;
            if module.item(&mut lexer).is_none() {
                module.report(line, "this is not a PTX declaration".to_owned());
                lexer.skip_line(line);
            }
        }
        module
    }

    /// The mangled names of the kernels, in the order of the file.
    pub fn symbols(&self) -> impl Iterator<Item = &'a str> {
        self.entries.iter().map(|entry| entry.symbol)
    }

    fn report(&mut self, line: u32, message: String) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(ParseError { line, message });
        }
    }

    fn item(&mut self, lexer: &mut Lexer<'a>) -> Option<()> {
        let line = lexer.line;
        if lexer.token == Token::Mark(b'{') {
            // A debug section, or the body of a function whose head could not be read.
            lexer.skip_braces();
            return Some(());
        }
        match lexer.dotted()? {
            "visible" | "extern" | "weak" | "common" => {}
            "version" | "address_size" => drop(lexer.advance()),
            "target" => {
                self.target = Some(lexer.word()?);
                while lexer.eat(b',') && lexer.word().is_some() {}
            }
            "file" => {
                self.files.insert(lexer.number()?, lexer.string()?);
                lexer.skip_line(line);
            }
            "section" => drop(lexer.advance()),
            "pragma" | "alias" => lexer.skip_statement(),
            kind @ ("entry" | "func") => self.routine(lexer, kind == "entry", line)?,
            space => {
                let variables = lexer.declaration(StateSpace::named(space)?)?;
                self.variables
                    .extend(variables.into_iter().map(|variable| (variable.name, variable)));
            }
        }
        Some(())
    }

    fn routine(&mut self, lexer: &mut Lexer<'a>, is_entry: bool, line: u32) -> Option<()> {
        while lexer.dotted().is_some() {
            lexer.skip_parentheses();
        }
        let result = lexer.parameters()?.pop();
        let symbol = lexer.word()?;
        let parameters = lexer.parameters()?;
        let attributes = lexer.attributes();
        if lexer.token != Token::Mark(b'{') {
            return lexer.expect(b';');
        }
        let (body, is_closed) = lexer.skip_braces();
        if !is_closed {
            self.report(line, format!("the text ends inside `{symbol}`"));
        }
        let routine = Routine {
            symbol,
            line,
            result,
            parameters,
            attributes,
            body,
            is_truncated: !is_closed,
        };
        if is_entry {
            self.entries.push(routine);
        } else {
            self.functions.insert(symbol, routine);
        }
        Some(())
    }
}

impl Lexer<'_> {
    /// The directives between a function's parameters and its body.
    fn attributes(&mut self) -> KernelAttributes {
        let mut attributes = KernelAttributes::default();
        while let Some(directive) = self.dotted() {
            let mut shape = [1_u32; 3];
            for extent in &mut shape {
                *extent = self.number().unwrap_or(1);
                self.eat(b',');
            }
            match directive {
                "maxntid" => attributes.max_threads = shape.into_iter().reduce(u32::saturating_mul),
                "reqntid" => attributes.required_block = Some(shape),
                "minnctapersm" => attributes.min_blocks = Some(shape[0]),
                "maxnreg" => attributes.max_registers = Some(shape[0]),
                "reqnctapercluster" => attributes.cluster = Some(shape),
                "pragma" => self.skip_statement(),
                _ => {}
            }
        }
        attributes
    }
}
