//! Copies one program into another, in place of a function that has no body there.

use std::path::Path;
use std::sync::Arc;

use gpulint_ir::{
    Function, FunctionId, KernelId, Lowered, Name, Object, ObjectId, Op, Operand, Program, SiteId,
    SourceMap, Space, Span, Terminator,
};
use rustc_hash::FxHashMap;

/// Names a static variable: its unit's main file, its declarator and its size.
type Variable = (Arc<Path>, Span, Option<u64>);

pub(super) struct Linker<'a> {
    program: &'a mut Program,
    map: &'a mut SourceMap,
    /// Each function that came without a body, so that all calls of a symbol share one definition.
    declared: FxHashMap<Name, FunctionId>,
    /// Programs from the same unit share its variables.
    variables: FxHashMap<Variable, ObjectId>,
}

/// What the numbers of a copied program become.
struct Numbers {
    functions: Vec<FunctionId>,
    objects: Vec<ObjectId>,
    first_site: usize,
    first_kernel: usize,
}

impl<'a> Linker<'a> {
    /// `main` is the file whose unit gave the program.
    pub fn new(lowered: &'a mut Lowered, main: &Arc<Path>) -> Self {
        let (program, map) = (Arc::make_mut(&mut lowered.program), &mut lowered.map);
        let functions = program.functions.iter().enumerate();
        let declared = functions
            .filter(|(_, function)| function.blocks.is_empty())
            .map(|(index, function)| (function.name.clone(), FunctionId::new(index)))
            .collect();
        let objects = program.objects.iter().enumerate();
        let variables = objects
            .filter_map(|(index, it)| Some((variable(main, it, map)?, ObjectId::new(index))))
            .collect();
        Self { program, map, declared, variables }
    }

    pub fn program(&self) -> &Program {
        self.program
    }

    /// Makes the entry of `definition`, from the unit of `main`, the body of the function `id`.
    pub fn define(&mut self, id: FunctionId, main: &Arc<Path>, definition: &Lowered) {
        let Lowered { program, map } = definition;
        let Some(&entry) = program.entries.first() else { return };
        // Two units may read one declaration differently, if one of them lacks a header.
        let shape =
            |function: &Function| Vec::from_iter(function.parameters.iter().map(|it| it.ty));
        if shape(self.program.function(id)) != shape(program.function(entry)) {
            return;
        }
        let mut numbers = Numbers {
            functions: Vec::new(),
            objects: Vec::new(),
            first_site: self.map.sites.len(),
            first_kernel: self.program.kernels.len(),
        };
        self.map.sites.extend(map.sites.iter().cloned());
        self.program.kernels.extend(program.kernels.iter().cloned());

        let mut copied = Vec::new();
        for (index, function) in program.functions.iter().enumerate() {
            let is_declared = function.blocks.is_empty();
            let known = self.declared.get(&function.name).copied().filter(|_| is_declared);
            numbers.functions.push(known.unwrap_or_else(|| {
                let is_entry = index == entry.index();
                let own =
                    if is_entry { id } else { self.program.add_function(Function::default()) };
                self.declared.extend(is_declared.then(|| (function.name.clone(), own)));
                copied.push((own, function.clone()));
                own
            }));
        }
        self.add_objects(main, definition, &mut numbers);
        for (own, mut function) in copied {
            numbers.renumber(&mut function);
            self.program.functions[own.index()] = function;
        }
    }

    fn add_objects(&mut self, main: &Arc<Path>, definition: &Lowered, numbers: &mut Numbers) {
        let mut added = Vec::new();
        for object in &definition.program.objects {
            let variable = variable(main, object, &definition.map);
            let known = variable.as_ref().and_then(|it| self.variables.get(it)).copied();
            let own = known.unwrap_or_else(|| {
                let mut object = object.clone();
                numbers.site(&mut object.site);
                object.dimensions.iter_mut().for_each(|it| numbers.site(&mut it.site));
                object.initializer = object.initializer.map(|it| numbers.functions[it.index()]);
                let own = self.program.add_object(object);
                added.extend(variable.map(|variable| (variable, own)));
                own
            });
            numbers.objects.push(own);
        }
        // Within one program, the variables of a template's instances stay apart.
        self.variables.extend(added);
    }
}

fn variable(main: &Arc<Path>, object: &Object, map: &SourceMap) -> Option<Variable> {
    let span = map.site(object.site)?.span.as_ref().filter(|_| object.space != Space::Local)?;
    Some((main.clone(), span.clone(), object.size))
}

impl Numbers {
    /// Site 0 stands for none, in every program.
    fn site(&self, site: &mut SiteId) {
        if site.index() > 0 {
            *site = SiteId::new(self.first_site + site.index());
        }
    }

    fn operand(&self, operand: &mut Operand) {
        match operand {
            Operand::Object(id) => *id = self.objects[id.index()],
            Operand::Function(id) => *id = self.functions[id.index()],
            Operand::Kernel(id) => *id = KernelId::new(self.first_kernel + id.index()),
            _ => {}
        }
    }

    fn renumber(&self, function: &mut Function) {
        self.site(&mut function.site);
        function.parameters.iter_mut().for_each(|parameter| self.site(&mut parameter.site));
        function.locals.iter_mut().for_each(|id| *id = self.objects[id.index()]);
        for block in &mut function.blocks {
            block.heads_loop.iter_mut().for_each(|source| self.site(&mut source.site));
            for instruction in &mut block.instructions {
                self.site(&mut instruction.site);
                instruction.op.for_each_input_mut(|input| self.operand(input));
                if let Op::Launch(launch) = &mut instruction.op {
                    launch.configuration_sites.iter_mut().for_each(|site| self.site(site));
                }
            }
            match &mut block.terminator {
                Terminator::Branch { condition, site, .. } => {
                    self.operand(condition);
                    self.site(site);
                }
                Terminator::Return(Some(value)) => self.operand(value),
                _ => {}
            }
        }
    }
}
