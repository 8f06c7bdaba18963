//! What planning needs to know of a unit. It holds no code, so a project's summaries all fit in memory.

use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use gpulint_cuda::{SourceInstance, symbol_word};
use gpulint_hardware::CudaArch;
use gpulint_ir::{
    Function, FunctionRole, Name, Op, Operand, Problem, Problems, SiteId, Span, Terminator, Type,
};
use gpulint_syntax::ast::Specifiers;
use gpulint_syntax::{AnnotationKind, HiddenKernel, Item};
use gpulint_warp::{LaunchFacts, OutsideCall};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{HostCode, missing_headers};
use crate::inputs::project::is_header;
use crate::inputs::{Session, hash_of};

/// Names an instance within a unit, in a way that survives edits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct InstanceKey {
    /// Qualified.
    pub name: Name,
    pub home: Home,
    pub template_arguments: Vec<Name>,
}

impl InstanceKey {
    /// The key that all instances of its kernel share.
    pub fn kernel(&self) -> Self {
        Self { name: self.name.clone(), home: self.home, template_arguments: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Home {
    /// The unit defines it, after this many other kernels of the same name.
    Here { overload: usize },
    /// The unit only declares it.
    Elsewhere,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Definition {
    pub name: Name,
    pub qualified_name: Name,
    pub overload: usize,
    pub name_span: Span,
    pub span: Span,
    pub is_internal: bool,
    /// Of its tokens after macro expansion, which units may disagree on.
    pub fingerprint: u128,
}

impl Definition {
    pub fn key(&self, template_arguments: Vec<Name>) -> InstanceKey {
        let home = Home::Here { overload: self.overload };
        InstanceKey { name: self.qualified_name.clone(), home, template_arguments }
    }

    /// Whether another unit can launch it.
    pub fn is_visible_elsewhere(&self) -> bool {
        !self.is_internal || is_header(&self.name_span.file)
    }

    /// Whether this is a kernel that another reading of its file found hidden.
    pub fn is(&self, hidden: &HiddenKernel) -> bool {
        self.span.file == hidden.span.file
            && (self.span.contains(hidden.span.start) || hidden.span.contains(self.span.start))
    }
}

/// An instance that a unit launches, names or instantiates.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Use {
    pub key: InstanceKey,
    /// An index into [`UnitSummary::definitions`].
    pub definition: Option<usize>,
    /// Only a launcher with guessed template arguments names it.
    pub is_assumed: bool,
    /// The files that its launches stand in; empty if there are none.
    pub launched_in: Vec<Arc<Path>>,
    /// A hash of those launches' places and shapes.
    pub launches: u64,
}

impl Use {
    /// Before the host code has run.
    pub(super) fn of(
        key: InstanceKey,
        definition: Option<usize>,
        instance: &SourceInstance,
    ) -> Self {
        let is_assumed = instance.is_assumed;
        Self { key, definition, is_assumed, launched_in: Vec::new(), launches: 0 }
    }
}

/// How far to look for the callers of a host function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Reach {
    /// It leads to no launch.
    Nowhere,
    /// Its arguments may refine a launch.
    Folder,
    /// They may decide a block shape, or the caller may check its tensors.
    Project,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct UnitSummary {
    /// The device pass's, then those that only a newer architecture has.
    pub definitions: Vec<Definition>,
    /// The kernels that a newer architecture than the assumed one defines, or defines otherwise.
    pub newer_definitions: Vec<(InstanceKey, CudaArch)>,
    /// The other kernels in inactive branches of `#if`.
    pub hidden: Vec<HiddenKernel>,
    pub uses: Vec<Use>,
    /// The host functions that other units may call, and to which they can pass known values.
    pub entries: Vec<(Name, Reach)>,
    /// The names of the device functions that the main file defines and a header declares.
    pub exports: Vec<Name>,
    pub calls: Vec<OutsideCall>,
    /// Each host function's file, and a hash of its place.
    pub host_functions: Vec<(Arc<Path>, u64)>,
    /// Sorted.
    pub reads: Vec<Arc<Path>>,
    /// The headers that were not found, as they are spelled.
    pub missing: Vec<String>,
    pub problems: Problems,
}

impl UnitSummary {
    /// What preprocessing alone shows: the files that were read, and what was amiss in them.
    pub fn of(session: Session<'_>, syntax: &gpulint_syntax::TranslationUnit) -> Self {
        let mut reads: Vec<_> = syntax.files.iter().map(|file| file.path.clone()).collect();
        reads.sort();
        reads.dedup();

        let note = |span: &Span, message: String| Problem::at(&span.file, span.start, message);
        let missing = missing_headers::notes(session, syntax).into_iter();
        let passed = syntax.problems.iter().map(|(message, span)| note(span, message.clone()));
        let comments = syntax.files.iter().flat_map(|file| file.annotations());
        let invalid = comments.filter_map(|annotation| match &annotation.kind {
            AnnotationKind::Invalid(cause) => Some(note(&annotation.span, cause.clone())),
            _ => None,
        });
        let notes = missing.chain(passed).chain(invalid).collect();
        let missing = syntax.missing_headers.iter().map(|(name, _)| name.to_string()).collect();
        Self { reads, missing, problems: Problems { notes, errors: Vec::new() }, ..Self::default() }
    }

    /// Adds the files and notes of a further pass over the same unit.
    pub(super) fn add_pass(
        &mut self,
        session: Session<'_>,
        syntax: &gpulint_syntax::TranslationUnit,
    ) {
        let Self { reads, missing, problems, .. } = Self::of(session, syntax);
        self.missing.extend(missing);
        self.reads.extend(reads);
        self.reads.sort();
        self.reads.dedup();
        self.problems.notes.extend(problems.notes);
        self.problems.notes.sort();
        self.problems.notes.dedup();
    }

    /// The key of an instance of the device pass's unit.
    pub(super) fn key_of(&self, instance: &SourceInstance) -> InstanceKey {
        let signature = &instance.signature;
        let template_arguments = signature.template_arguments.clone();
        match instance.kernel {
            Some(kernel) => self.definitions[kernel].key(template_arguments),
            None => InstanceKey {
                name: signature.name.clone(),
                home: Home::Elsewhere,
                template_arguments,
            },
        }
    }

    /// The name of each kernel that it launches, and the kernel's file if the unit defines it.
    pub fn launched_kernels(&self) -> impl Iterator<Item = (&Name, Option<&Arc<Path>>)> {
        self.uses.iter().filter(|used| !used.launched_in.is_empty()).map(|used| {
            (&used.key.name, used.definition.map(|it| &self.definitions[it].name_span.file))
        })
    }

    /// The index of each definition, by the key that its instances share.
    pub(super) fn definition_numbers(&self) -> FxHashMap<InstanceKey, usize> {
        let definitions = self.definitions.iter().enumerate();
        definitions.map(|(index, definition)| (definition.key(Vec::new()), index)).collect()
    }

    /// Records what the host code launches, calls and defines.
    pub(super) fn set_host(&mut self, host: &HostCode) {
        for used in &mut self.uses {
            (used.launched_in, used.launches) = Default::default();
        }
        let (program, map) = (&host.lowered.program, &host.lowered.map);
        let uses: FxHashMap<InstanceKey, usize> =
            self.uses.iter().enumerate().map(|(index, used)| (used.key.clone(), index)).collect();
        let mut reach_of_site: FxHashMap<SiteId, Reach> = FxHashMap::default();
        for launch in &host.facts.launches {
            let Some(key) = host.keys.get(launch.kernel.index()) else { continue };
            let used = &mut self.uses[uses[key]];
            let span = map.stack(&launch.place).next();
            used.launches = hash_of((used.launches, span, launch.block, launch.dynamic_shared));
            let file = span.map(|span| &span.file).filter(|file| !used.launched_in.contains(file));
            used.launched_in.extend(file.cloned());
            if let Some(&first) = launch.place.first() {
                let reach = reach_of_site.entry(first).or_insert(Reach::Nowhere);
                *reach = reach_of(launch).max(*reach);
            }
        }
        // What an operator does not check, a caller anywhere may.
        let leaves_checks = |function: &Function| {
            let mut own =
                host.facts.operators.iter().filter(|it| it.function.name == function.name);
            own.any(|operator| operator.unguarded.is_some() || !operator.assumed_dense.is_empty())
        };
        let entries = program.entries.iter().map(|&entry| program.function(entry));
        self.entries = entries
            .filter(|function| {
                takes_values(function) || hands_out_kernel(function) || leaves_checks(function)
            })
            .map(|function| {
                if leaves_checks(function) {
                    return (function.name.clone(), Reach::Project);
                }
                let reaches =
                    function.instructions().filter_map(|each| reach_of_site.get(&each.site));
                let unlaunched =
                    if hands_out_kernel(function) { Reach::Project } else { Reach::Nowhere };
                (function.name.clone(), reaches.copied().max().unwrap_or(unlaunched))
            })
            .collect();
        self.calls.clone_from(&host.facts.outside_calls);
        let places = program.functions.iter().filter_map(|function| map.span(function.site));
        self.host_functions = places.map(|span| (span.file.clone(), hash_of(span))).collect();
    }
}

/// See [`UnitSummary::exports`]. A method goes by the name of its class.
pub(super) fn exports(syntax: &gpulint_syntax::TranslationUnit) -> Vec<Name> {
    let is_own = |item: &Item| item.file() == syntax.files.first();
    let is_exported = |item: &&Item| {
        is_own(item)
            && item.is_function()
            && item.specifiers().has(Specifiers::DEVICE)
            && !item.specifiers().has(Specifiers::STATIC | Specifiers::INLINE)
    };
    let defined: FxHashSet<_> =
        syntax.items.iter().filter(is_exported).flat_map(Item::declares).collect();
    if defined.is_empty() {
        return Vec::new();
    }
    let is_announced = |item: &&Item| {
        item.declares().iter().any(|name| defined.contains(name))
            && !is_own(item)
            && (!item.is_function() || item.is_prototype())
    };
    let declared = syntax.items.iter().filter(is_announced).flat_map(Item::declares);
    declared.filter(|name| defined.contains(name)).map(|name| symbol_word(name).into()).collect()
}

fn reach_of(launch: &LaunchFacts) -> Reach {
    if launch.block.contains(&None) { Reach::Project } else { Reach::Folder }
}

fn takes_values(function: &Function) -> bool {
    let is_value = |parameter: &gpulint_ir::Parameter| {
        parameter.ty != Type::Pointer || parameter.aggregate.is_some()
    };
    function.role != FunctionRole::Main && function.parameters.iter().any(is_value)
}

/// Whether a function may return a kernel, for its caller to launch.
fn hands_out_kernel(function: &Function) -> bool {
    let is_kernel = |operand: &Operand| matches!(operand, Operand::Kernel(_));
    let mut names_kernel = false;
    for instruction in
        function.instructions().filter(|each| !matches!(each.op, Op::Launch(_) | Op::Call(_)))
    {
        instruction.op.for_each_input(|operand| names_kernel |= is_kernel(operand));
    }
    function.blocks.iter().any(|block| match block.terminator {
        Terminator::Return(Some(Operand::Register(result))) => {
            names_kernel && function.type_of(result) == Type::Pointer
        }
        Terminator::Return(Some(result)) => is_kernel(&result),
        _ => false,
    })
}
