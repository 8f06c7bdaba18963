//! Which host functions matter, judged first from the names that items mention, before any is parsed.

use std::rc::Rc;

use gpulint_ir::{Function, FunctionId};
use gpulint_syntax::ast::{DeclarationKind, FunctionBody, FunctionKind, Specifiers};
use gpulint_syntax::{Item, Symbol, name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::link::{Linked, Linker};
use crate::context::{Context, NO_SITE, Side};
use crate::functions::OverloadId;
use crate::lower::Body;
use crate::names::{Entity, Found, ItemId, Owner};
use crate::types::{ClassId, Ty};

/// The most tokens in a function that is lowered only for the values that it gives.
const LARGEST_HELPER: u32 = 600;

/// How far an item leads; each level includes the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    #[default]
    Nothing,
    /// It may change a global variable that a launcher reads.
    Variable,
    Runtime,
    Launch,
}

#[derive(Default)]
pub struct HostGraph {
    /// By position in the unit's items; empty until it is asked for.
    reaches: Rc<[Reach]>,
}

/// Whether a name is that of a function of the runtime, such as `cudaMalloc` or `hipFree`.
fn is_runtime_call(name: &str) -> bool {
    let rest = name.strip_prefix("cuda").or_else(|| name.strip_prefix("hip"));
    rest.is_some_and(|rest| {
        let is_call = [
            "Mall",
            "Free",
            "Mem",
            "Host",
            "Func",
            "Get",
            "Peek",
            "Device",
            "Stream",
            "Event",
            "Graph",
            "SetDevice",
        ];
        is_call.iter().any(|prefix| rest.starts_with(prefix)) && !rest.ends_with("_t")
    }) || name.contains("cuTensorMapEncode")
}

pub fn may_run_on_host(specifiers: Specifiers) -> bool {
    specifiers.has(Specifiers::HOST) || !specifiers.has(Specifiers::DEVICE | Specifiers::GLOBAL)
}

/// In a unit with no launch of its own, the functions that it only declares: any of them may launch.
fn launchers_elsewhere(items: &[Item]) -> FxHashSet<Symbol> {
    if items.iter().any(|item| item.is_kernel() || item.has_launch()) {
        return FxHashSet::default();
    }
    let (prototypes, definitions): (Vec<_>, Vec<_>) =
        items.iter().partition(|item| item.is_prototype());
    let mut names: FxHashSet<Symbol> =
        prototypes.iter().flat_map(|item| item.declares()).copied().collect();
    for name in definitions.iter().flat_map(|item| item.declares()) {
        names.remove(name);
    }
    names
}

/// Spreads each item's reach to the items that mention a name that it declares.
fn reaches(items: &[Item]) -> Rc<[Reach]> {
    let elsewhere = launchers_elsewhere(items);
    let kernels: FxHashSet<Symbol> = (items.iter().filter(|item| item.is_kernel()))
        .flat_map(|item| item.declares().iter().copied())
        .collect();
    let mut reaches = vec![Reach::Nothing; items.len()];
    let mut users: FxHashMap<Symbol, Vec<usize>> = FxHashMap::default();
    let mut pending = Vec::new();
    for (position, item) in
        items.iter().enumerate().filter(|(_, item)| may_run_on_host(item.specifiers()))
    {
        for &name in item.mentions() {
            users.entry(name).or_default().push(position);
        }
        if item.has_launch() || item.mentions().iter().any(|name| kernels.contains(name)) {
            pending.push((position, Reach::Launch));
        } else if item
            .mentions()
            .iter()
            .any(|name| is_runtime_call(name) || elsewhere.contains(name) && !item.is_prototype())
        {
            pending.push((position, Reach::Runtime));
        }
    }
    let spread = |reaches: &mut [Reach], mut pending: Vec<(usize, Reach)>| {
        while let Some((position, reach)) = pending.pop() {
            if reaches[position] < reach {
                reaches[position] = reach;
                let names = items[position].declares().iter();
                pending.extend(
                    names.filter_map(|name| users.get(name)).flatten().map(|&user| (user, reach)),
                );
            }
        }
    };
    spread(&mut reaches, pending);
    let mut writers = Vec::new();
    for &name in items.iter().filter(|item| item.may_be_variable()).flat_map(Item::declares) {
        let users = users.get(&name).map_or(&[][..], Vec::as_slice);
        if users.iter().any(|&user| reaches[user] == Reach::Launch) {
            let writes =
                |user: &&usize| items[**user].is_function() && items[**user].may_write(name);
            writers.extend(users.iter().filter(writes).map(|&user| (user, Reach::Variable)));
        }
    }
    spread(&mut reaches, writers);
    reaches.into()
}

/// A host function that may be an entry.
struct Candidate {
    overload: OverloadId,
    /// Known at once for an explicit instantiation.
    instance: Option<FunctionId>,
    item: usize,
}

impl<'a> Context<'a> {
    fn reaches(&mut self) -> Rc<[Reach]> {
        if self.host_graph.reaches.is_empty() {
            self.host_graph.reaches = reaches(&self.index.unit.items);
        }
        self.host_graph.reaches.clone()
    }

    fn reach_of(&mut self, item: ItemId) -> Reach {
        self.index.position(item).map_or(Reach::Nothing, |position| self.reaches()[position])
    }

    /// Whether a call from the current side should follow the function's body.
    pub fn is_worth_lowering(&mut self, function: FunctionId) -> bool {
        let overload = self.functions.declaration(function);
        let is_lambda =
            matches!(overload.owner, Owner::Class(class) if self.classes[class].closure.is_some());
        if self.side == Side::Device || is_lambda || overload.specifiers.has(Specifiers::CONSTEXPR)
        {
            return true;
        }
        if self.functions[function].is_elsewhere {
            return false;
        }
        let parameters = self.functions[function].parameters.clone();
        let takes_code = parameters
            .iter()
            .map(|&ty| self.types.without_reference(ty))
            .any(|ty| self.closure_of(ty).is_some() || self.types.signature(ty).is_some());
        if takes_code || self.reach_of(self.scopes.item(overload.scope)) > Reach::Nothing {
            return true;
        }
        let gives_values = !self.functions[function].result.is(Ty::VOID)
            || overload.object_class().is_some()
            || parameters.iter().any(|&ty| self.may_carry_sizes_out(ty));
        if !may_run_on_host(overload.specifiers) {
            self.consult_body(function);
        }
        gives_values
            && overload.body.is_some_and(|body| body.range.end - body.range.start <= LARGEST_HELPER)
    }

    /// Whether a parameter can be written, and is no mere buffer of floats or bytes.
    fn may_carry_sizes_out(&self, ty: Ty) -> bool {
        match (self.types.referent(ty), self.types.pointee(ty)) {
            (Some(target), _) => !target.is_const,
            (_, Some(target)) => {
                !target.is_const && !target.is_float() && self.types.ir(target).bytes() >= 4
            }
            _ => false,
        }
    }

    /// The host program, the instance of each of its kernels, and how many of those rest on no assumption.
    pub fn host_program(&mut self) -> (Linked, Vec<FunctionId>, usize) {
        self.begin(Side::Host);
        let (templates, plain): (Vec<_>, Vec<_>) =
            self.candidates().into_iter().partition(|candidate| candidate.instance.is_none());
        let mut linker = Linker::new(self);
        plain
            .iter()
            .filter_map(|candidate| candidate.instance)
            .for_each(|instance| linker.add_entry(instance));

        for method in linker.context.virtual_launchers() {
            linker.add_entry(method);
        }
        for table in linker.context.launch_tables() {
            linker.add_initializer(table);
        }
        let mut certain = linker.kernels.len();
        for candidate in templates {
            if !linker.overloads.contains(&candidate.overload)
                && let Some((instance, is_assumed)) =
                    linker.context.assumed_instance(candidate.overload)
            {
                let stays_certain = !is_assumed && certain == linker.kernels.len();
                linker.add_entry(instance);
                certain = if stays_certain { linker.kernels.len() } else { certain };
            }
        }
        let kernels = std::mem::take(&mut linker.kernels);
        (linker.finish(), kernels, certain)
    }

    /// Making an object of a class template instantiates its virtual functions, whether any call names them
    /// or not. These are those of the classes that lead to a launch.
    fn virtual_launchers(&mut self) -> Vec<FunctionId> {
        let mut overloads = Vec::new();
        for class in self.classes.laid_out_instances() {
            let Some(definition) = self.class_definition(class) else { continue };
            if self.reach_of(self.scopes.item(definition.scope)) == Reach::Launch {
                for name in self.virtual_names(class, 0) {
                    self.add_methods(self.classes[class].ty, Some(name), &mut overloads);
                }
            }
        }
        let mut methods = Vec::new();
        for overload in overloads {
            let method =
                self.instance_with(overload, &[]).map(|declared| self.definition(declared));
            methods
                .extend(method.filter(|&method| self.functions.declaration(method).body.is_some()));
        }
        methods
    }

    fn virtual_names(&mut self, class: ClassId, depth: u32) -> Vec<Symbol> {
        const MOST_DEPTH: u32 = 8;
        let is_virtual = |member: &Found<'a>| {
            member.function().is_some_and(|it| {
                it.specifiers.has(Specifiers::VIRTUAL) && it.kind != FunctionKind::Destructor
            })
        };
        let mut names: Vec<Symbol> = self
            .member_declarations(class)
            .filter(is_virtual)
            .filter_map(|member| member.name())
            .collect();
        for &base in self.bases(class).iter().filter(|_| depth < MOST_DEPTH) {
            names.extend(
                self.types
                    .class(base)
                    .map(|base| self.virtual_names(base, depth + 1))
                    .unwrap_or_default(),
            );
        }
        names
    }

    /// The initialisers of the main file's variables that name kernels or launchers.
    fn launch_tables(&mut self) -> Vec<Rc<Function>> {
        let (unit, reaches) = (self.index.unit, self.reaches());
        let mut tables = Vec::new();
        for (position, item) in unit.items.iter().enumerate() {
            if reaches[position] < Reach::Launch || !self.is_in_main_file(item) {
                continue;
            }
            for found in self.item_declarations(self.index.user_item(position)) {
                if let (DeclarationKind::Variable(variable), None) = (found.kind, found.parameters)
                {
                    let body = Body::new(self.next_body(), Default::default(), NO_SITE, Vec::new());
                    tables.push(
                        self.build(body, found.scope, |this| this.automatic_variable(variable)),
                    );
                }
            }
        }
        tables
    }

    fn is_in_main_file(&self, item: &Item) -> bool {
        item.file()
            .zip(self.index.unit.files.first())
            .is_some_and(|(own, main)| own.path == main.path)
    }

    /// The functions that lead to a launch, and those of the main file that lead to the runtime.
    /// Callers come before what they call, so that only what nothing calls becomes an entry.
    fn candidates(&mut self) -> Vec<Candidate> {
        let (unit, reaches) = (self.index.unit, self.reaches());
        let mut candidates = Vec::new();
        for (position, item) in unit.items.iter().enumerate().rev() {
            let is_main_file = self.is_in_main_file(item);
            let needed = if is_main_file { Reach::Runtime } else { Reach::Launch };
            if reaches[position] >= needed {
                let wants_templates = is_main_file && reaches[position] == Reach::Launch;
                for found in self.item_declarations(self.index.user_item(position)) {
                    self.add_candidates(found, position, wants_templates, &mut candidates);
                }
            }
        }
        let mut mentions: FxHashMap<Symbol, FxHashSet<usize>> = FxHashMap::default();
        for candidate in &candidates {
            mentions.entry(self.functions[candidate.overload].name).or_default();
        }
        for candidate in &candidates {
            for name in unit.items[candidate.item].mentions() {
                mentions.get_mut(name).map(|items| items.insert(candidate.item));
            }
        }
        candidates.sort_by_key(|candidate| {
            let name = self.functions[candidate.overload].name;
            (name != name!("main"), mentions[&name].iter().any(|&item| item != candidate.item))
        });
        candidates
    }

    fn add_candidates(
        &mut self,
        found: Found<'a>,
        item: usize,
        wants_templates: bool,
        candidates: &mut Vec<Candidate>,
    ) {
        let mut overloads = Vec::new();
        match found.kind {
            DeclarationKind::Function(function) if !may_run_on_host(function.specifiers) => {}
            // A member of a class template is reached through an instance of its class.
            DeclarationKind::Function(function)
                if found.parameters.is_some_and(|parameters| !parameters.is_empty())
                    && function
                        .name
                        .segments
                        .iter()
                        .rev()
                        .skip(1)
                        .any(|it| it.arguments.is_some()) => {}
            DeclarationKind::Function(_)
                if found.instantiation == Some(false) || found.is_specialization() =>
            {
                let instance = self.named_instance(&found);
                let defined = instance
                    .filter(|&instance| self.functions.declaration(instance).body.is_some());
                candidates.extend(defined.map(|instance| Candidate {
                    overload: self.functions[instance].overload,
                    instance: Some(instance),
                    item,
                }));
            }
            DeclarationKind::Function(function)
                if matches!(function.body, FunctionBody::Block(_)) =>
            {
                match self.within(found.scope, |this| this.resolve_qualifier(&function.name)) {
                    Some(Entity::Type(class)) => {
                        self.add_methods(class, Some(function.name.last().name), &mut overloads)
                    }
                    _ => overloads.extend(self.namespace_overload(found)),
                }
            }
            DeclarationKind::Class(class)
                if found.parameters.is_none_or(<[_]>::is_empty)
                    && found.instantiation != Some(true) =>
            {
                let named = class
                    .name
                    .as_ref()
                    .and_then(|path| self.within(found.scope, |this| this.resolve_path(path)));
                if let Some(Entity::Type(class)) = named {
                    self.add_methods(class, None, &mut overloads);
                }
            }
            _ => {}
        }
        for overload in overloads {
            if self.functions[overload].is_generic() {
                candidates.extend(wants_templates.then_some(Candidate {
                    overload,
                    instance: None,
                    item,
                }));
            } else if let Some(declared) = self.instance_with(overload, &[]) {
                let instance = self.definition(declared);
                let is_defined = self.functions.declaration(instance).body.is_some();
                candidates.extend(is_defined.then_some(Candidate {
                    overload,
                    instance: Some(instance),
                    item,
                }));
            }
        }
    }

    /// The host methods of a class that have this name, or else all of them.
    fn add_methods(&mut self, class: Ty, name: Option<Symbol>, overloads: &mut Vec<OverloadId>) {
        let Some(class) = self.types.class(class) else { return };
        for member in self.member_declarations(class) {
            if let Some(function) = member.function()
                && name.is_none_or(|name| member.name() == Some(name))
                && may_run_on_host(function.specifiers)
                && function.kind != FunctionKind::Conversion
            {
                overloads.push(self.overload(Owner::Class(class), &member, function));
            }
        }
    }
}
