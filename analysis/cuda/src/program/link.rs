//! Gathers functions into a program of their own.
//!
//! Lowered functions name functions, objects and sites by their numbers in the unit, which depend on
//! what was asked before. Linking numbers them anew in the order that it meets them, so that equal
//! code gives an equal program.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use gpulint_ir::{
    Callee, Function, FunctionId, KernelId, Lowered, ObjectId, Op, Operand, Program, Site, SiteId,
    SourceMap, Terminator,
};
use gpulint_syntax::ast::{Specifiers, TokenRange};
use rustc_hash::{FxHashMap, FxHashSet};

use super::recursion::{MAX_INSTANCES, Recursion};
use crate::context::{Context, Side};
use crate::functions::OverloadId;
use crate::names::ItemId;

/// A program, and what it was made from.
#[derive(Clone)]
pub struct Linked {
    pub lowered: Lowered,
    /// The tokens of each site but the first.
    pub places: Vec<(ItemId, TokenRange)>,
    /// The items of which the function bodies may have shaped it.
    pub bodies: FxHashSet<ItemId>,
}

/// What a function of the program is made from.
enum Pending {
    Instance(FunctionId),
    Initializer(Rc<Function>),
}

pub struct Linker<'c, 'a> {
    pub context: &'c mut Context<'a>,
    pub program: Program,
    /// The instance of each kernel that the program names.
    pub kernels: Vec<FunctionId>,
    /// The declarations of the functions that it holds.
    pub overloads: FxHashSet<OverloadId>,
    kernel_numbers: FxHashMap<FunctionId, KernelId>,
    /// The functions that are handed to code outside the program, which may call them.
    callbacks: Vec<FunctionId>,
    /// In host code the instances of a template share their sites.
    host_sites: FxHashMap<(ItemId, TokenRange), SiteId>,
    places: Vec<(ItemId, TokenRange)>,
    functions: FxHashMap<FunctionId, FunctionId>,
    objects: FxHashMap<ObjectId, ObjectId>,
    sites: FxHashMap<SiteId, SiteId>,
    pending: VecDeque<(FunctionId, Pending)>,
    recursion: Recursion,
}

impl<'c, 'a> Linker<'c, 'a> {
    pub fn new(context: &'c mut Context<'a>) -> Self {
        Self {
            context,
            program: Program::default(),
            kernels: Vec::new(),
            overloads: FxHashSet::default(),
            kernel_numbers: FxHashMap::default(),
            callbacks: Vec::new(),
            host_sites: FxHashMap::default(),
            places: Vec::new(),
            functions: FxHashMap::default(),
            objects: FxHashMap::default(),
            sites: FxHashMap::default(),
            pending: VecDeque::new(),
            recursion: Recursion::default(),
        }
    }

    /// Adds an entry and all that it reaches, unless an earlier entry has reached it.
    pub fn add_entry(&mut self, function: FunctionId) {
        if self.functions.contains_key(&function) {
            return;
        }
        let entry = self.function(function);
        self.program.entries.push(entry);
        self.link_pending();
    }

    /// Adds all that a function of no arguments names, but no entry.
    pub fn add_initializer(&mut self, function: Rc<Function>) {
        self.reserve(Pending::Initializer(function));
        self.link_pending();
    }

    fn link_pending(&mut self) {
        while let Some((id, pending)) = self.pending.pop_front() {
            let mut function = match pending {
                Pending::Initializer(function) => Rc::unwrap_or_clone(function),
                Pending::Instance(instance) => self.instance_body(id, instance),
            };
            self.recursion.caller = Some(id);
            self.renumber(&mut function);
            self.program.functions[id.index()] = function;
        }
        self.recursion.caller = None;
    }

    /// The IR of an instance, or a stub if its template's recursion does not end.
    fn instance_body(&mut self, id: FunctionId, instance: FunctionId) -> Function {
        let Some(earlier) = self.recursion.take_runaways(id) else {
            return self.context.lowered_or_stub(instance);
        };
        // With the earlier instances stubbed too, the evaluator meets the reason at the first call.
        for (id, instance) in earlier {
            let mut stub = self.context.runaway_stub(instance);
            self.renumber(&mut stub);
            self.program.functions[id.index()] = stub;
        }
        self.context.runaway_stub(instance)
    }

    pub fn finish(mut self) -> Linked {
        let mut entries: FxHashSet<FunctionId> = self.program.entries.iter().copied().collect();
        self.program.entries.extend(self.callbacks.into_iter().filter(|&id| entries.insert(id)));
        let Self { context, program, places, .. } = self;
        let sites = places.iter().map(|&(item, range)| context.index.item(item).site(range));
        let map = SourceMap {
            sites: std::iter::once(Site::default()).chain(sites).collect(),
            hides_libraries: false,
        };
        let mut bodies = context.consulted_bodies.clone();
        bodies.extend(places.chunk_by(|a, b| a.0 == b.0).map(|run| run[0].0));
        Linked { lowered: Lowered { program: Arc::new(program), map }, places, bodies }
    }

    fn reserve(&mut self, pending: Pending) -> FunctionId {
        let id = self.program.add_function(Function::default());
        self.pending.push_back((id, pending));
        id
    }

    fn function(&mut self, instance: FunctionId) -> FunctionId {
        self.functions.get(&instance).copied().unwrap_or_else(|| {
            let id = self.reserve(Pending::Instance(instance));
            self.functions.insert(instance, id);
            let overload = self.context.functions.declaration(instance);
            let definition = (self.context.scopes.item(overload.scope), overload.name_range);
            self.recursion.add(id, instance, definition);
            self.overloads.insert(self.context.functions[instance].overload);
            id
        })
    }

    fn kernel(&mut self, instance: FunctionId) -> KernelId {
        *self.kernel_numbers.entry(instance).or_insert_with(|| {
            self.kernels.push(instance);
            self.program.kernels.push(self.context.kernel_signature(instance));
            KernelId::new(self.kernels.len() - 1)
        })
    }

    fn object(&mut self, id: ObjectId) -> ObjectId {
        self.objects.get(&id).copied().unwrap_or_else(|| {
            let mut object = self.context.objects[id.index()].object.clone();
            self.site(&mut object.site);
            object.dimensions.iter_mut().for_each(|dimension| self.site(&mut dimension.site));
            let initializer = self.context.object_initializer(id);
            object.initializer =
                initializer.map(|function| self.reserve(Pending::Initializer(function)));
            let linked = self.program.add_object(object);
            self.objects.insert(id, linked);
            linked
        })
    }

    fn site(&mut self, site: &mut SiteId) {
        let Some(position) = site.index().checked_sub(1) else { return };
        let (item, range) = self.context.sites[position];
        let add = || {
            self.places.push((item, range));
            SiteId::new(self.places.len())
        };
        *site = match self.context.side {
            Side::Host => *self.host_sites.entry((item, range)).or_insert_with(add),
            Side::Device => *self.sites.entry(*site).or_insert_with(add),
        };
    }

    fn operand(&mut self, operand: &mut Operand) {
        match operand {
            Operand::Object(id) => *id = self.object(*id),
            Operand::Function(id) => *id = self.function(*id),
            Operand::Kernel(id) => *id = self.kernel(FunctionId(id.0)),
            _ => {}
        }
    }

    fn renumber(&mut self, function: &mut Function) {
        self.site(&mut function.site);
        function.parameters.iter_mut().for_each(|parameter| self.site(&mut parameter.site));
        for block in &mut function.blocks {
            block.heads_loop.iter_mut().for_each(|source| self.site(&mut source.site));
            for instruction in &mut block.instructions {
                self.site(&mut instruction.site);
                instruction.op.for_each_input_mut(|input| self.operand(input));
                match &mut instruction.op {
                    Op::Launch(launch) => {
                        launch.configuration_sites.iter_mut().for_each(|site| self.site(site))
                    }
                    Op::Call(call) if matches!(call.callee, Callee::External(_)) => {
                        self.callbacks.extend(call.arguments.iter().filter_map(|argument| {
                            match argument {
                                Operand::Function(callback) => Some(*callback),
                                _ => None,
                            }
                        }));
                    }
                    _ => {}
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
        // Only the objects that live code uses are kept.
        function.locals.retain_mut(|id| self.objects.get(id).map(|linked| *id = *linked).is_some());
    }
}

impl Context<'_> {
    fn runaway_stub(&mut self, instance: FunctionId) -> Function {
        let reason = format!(
            "templates nest too deeply in `{}`, whose recursion makes over {MAX_INSTANCES} instances",
            self.function_name(instance)
        );
        let (body, scope) = (self.empty_body(instance), self.functions[instance].scope);
        Rc::unwrap_or_clone(self.build(body, scope, |this| _ = this.unsupported(&reason, &[])))
    }

    fn lowered_or_stub(&mut self, instance: FunctionId) -> Function {
        let function = self.lowered(instance).unwrap_or_else(|| {
            let body = self.empty_body(instance);
            self.build(body, self.functions[instance].scope, |this| _ = this.too_complex())
        });
        // There is only one host program, so only a constant can need the function again.
        let is_constexpr =
            self.functions.declaration(instance).specifiers.has(Specifiers::CONSTEXPR);
        if self.side == Side::Host && !is_constexpr {
            self.functions.bodies.remove(&(instance, Side::Host));
        }
        Rc::unwrap_or_clone(function)
    }
}
