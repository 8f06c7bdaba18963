//! Assembles the program of one kernel: its functions and objects, each lowered on first use.

use std::sync::Arc;

use gpulint_ir::{
    Function, FunctionBuilder, FunctionId, Lowered, ObjectId, Operand, Program, SiteId, Type,
};
use rustc_hash::FxHashMap;

use crate::lower::{Body, signature};
use crate::parse::{Module, Routine, Statement, Variable, statements};
use crate::sites::Sites;
use crate::unknown::{self, UnknownInstruction};
use crate::{PtxKernel, demangle, objects, pointers};

#[derive(Debug)]
pub(crate) struct Unit<'a> {
    module: &'a Module<'a>,
    pub sites: Sites<'a>,
    program: Program,
    symbols: FxHashMap<&'a str, Operand>,
    /// The functions that have an id but no body yet.
    pending: Vec<(FunctionId, &'a Routine<'a>)>,
    unknown: Vec<UnknownInstruction>,
}

impl<'a> Unit<'a> {
    pub fn new(module: &'a Module<'a>, sites: Sites<'a>) -> Self {
        let (symbols, pending, unknown) = Default::default();
        Self { module, sites, program: Program::default(), symbols, pending, unknown }
    }

    pub fn lower_kernel(mut self, entry: &'a Routine<'a>) -> PtxKernel {
        let id = self.enqueue(entry);
        while let Some((id, routine)) = self.pending.pop() {
            self.program.functions[id.index()] = self.lower_function(routine);
        }
        self.program.entries.push(id);
        self.program.attributes = entry.attributes.clone();
        PtxKernel {
            symbol: entry.symbol.into(),
            name: demangle(entry.symbol).name,
            span: self.sites.map.span(self.program.function(id).site).cloned(),
            lowered: Lowered { program: Arc::new(self.program), map: self.sites.map },
            lines: self.sites.lines,
            unknown: self.unknown,
        }
    }

    /// The address of a variable or function of the module.
    pub fn symbol(&mut self, name: &'a str, site: SiteId) -> Option<Operand> {
        if let Some(&known) = self.symbols.get(name) {
            return Some(known);
        }
        let operand = match self.module.variables.get(name) {
            Some(variable) => Operand::Object(self.object(variable, site)),
            None => Operand::Function(self.enqueue(self.module.functions.get(name)?)),
        };
        self.symbols.insert(name, operand);
        Some(operand)
    }

    pub fn object(&mut self, variable: &Variable, site: SiteId) -> ObjectId {
        objects::add(&mut self.program, variable, site)
    }

    fn enqueue(&mut self, routine: &'a Routine<'a>) -> FunctionId {
        let id = self.program.add_function(Function::default());
        self.pending.push((id, routine));
        id
    }

    fn lower_function(&mut self, routine: &'a Routine<'a>) -> Function {
        let statements = statements(routine.body);
        let first_location = statements.iter().find_map(|statement| match *statement {
            Statement::Location { at, inlined_at } if at.line > 0 => Some(inlined_at.unwrap_or(at)),
            _ => None,
        });
        let site = match first_location {
            Some(at) => self.sites.source(at, None),
            None => self.sites.own_line(routine.line),
        };
        let demangled = demangle(routine.symbol);
        let mut parameters = signature(routine, site);
        if parameters.len() == demangled.parameters.len() {
            for (parameter, spelled) in parameters.iter_mut().zip(&demangled.parameters) {
                if parameter.ty == Type::I64 && spelled.ends_with(['*', '&']) {
                    parameter.ty = Type::Pointer;
                }
            }
        }
        let mut builder = FunctionBuilder::new(demangled.qualified_name, site, parameters);
        let mut body = Body::new(&mut builder, Some(self));
        body.lower_routine(routine, &statements, first_location.is_some());
        let observations = body.observations;
        let mut function = builder.finish();
        pointers::infer(&mut function, &observations);
        self.unknown.extend(unknown::classify(&function, observations.unknown));
        function
    }
}
