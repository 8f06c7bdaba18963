//! C++ names, types and templates, and their lowering to IR.
//!
//! All work is done on demand, from a kernel or a host entry outwards. A [`context::Context`] holds the
//! tables and answers questions of meaning. A [`lower::Lowerer`] adds one body to it, and alone emits code.
//!
//! | Module | Answers |
//! |---|---|
//! | `names` | what a name means here |
//! | `types` | what a type is, and how it is laid out |
//! | `templates`, `functions` | which instance or overload is meant |
//! | `constants` | what a constant expression comes to |
//! | `lower` | the IR of one function, and with it the type of each expression |
//! | `program` | which functions make up a kernel or the host code |
//! | `memo` | which programs and tables an edit has left as they were |
//!
//! Nothing here fails. What is not understood gets an unknown type or value, and leaves an
//! [`gpulint_ir::Op::Unsupported`] where it is used. Recursion is bounded, but needs a stack of
//! [`STACK_BYTES`].

mod constants;
mod context;
mod functions;
mod lower;
mod memo;
mod names;
mod prelude;
mod program;
mod templates;
mod types;

use gpulint_ir::{FunctionId, KernelSignature, Lowered, Name, Span};
pub use memo::Memo;
pub use prelude::PRELUDE;
pub use program::symbol_word;
use rustc_hash::FxHashMap;

use crate::context::{Context, Side};
use crate::functions::OverloadId;
use crate::program::{KernelDefinition, Linked};

/// The stack that the deepest input needs, in an unoptimised build.
pub const STACK_BYTES: usize = 128 << 20;

/// The definition of a `__global__` function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceKernel {
    pub name: Name,
    /// With its namespaces, as in [`KernelSignature::name`].
    pub qualified_name: Name,
    pub name_span: Span,
    pub span: Span,
    pub is_template: bool,
    /// `static`, so that no other unit can launch it.
    pub is_internal: bool,

    /// Its index in [`gpulint_syntax::Unit::items`].
    pub item: usize,
}

/// A kernel with its template arguments. It has a meaning only in the [`Unit`] that gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceInstance {
    /// Its index in [`Unit::kernels`]; `None` if this unit only declares it.
    pub kernel: Option<usize>,
    pub signature: KernelSignature,
    /// The template arguments are plausible ones that the source does not give.
    pub is_assumed: bool,
    /// `None` if it comes from a [`Memo`], and is to be found again by its spelling.
    function: Option<FunctionId>,
}

/// The host code of a unit.
#[derive(Clone, Debug, Default)]
pub struct LoweredHost {
    pub lowered: Lowered,
    /// One for each of the program's `kernels`.
    pub instances: Vec<SourceInstance>,
}

/// The meaning of one translation unit, worked out on demand.
pub struct Sema<'a> {
    context: Context<'a>,
    kernels: Vec<SourceKernel>,
    /// One for each kernel.
    definitions: Vec<KernelDefinition<'a>>,
    numbers: FxHashMap<OverloadId, usize>,
    programs: Option<memo::Programs>,
}

impl<'a> Sema<'a> {
    pub fn new(syntax: &'a gpulint_syntax::TranslationUnit) -> Self {
        Self::of(Context::new(syntax), None)
    }

    fn of(mut context: Context<'a>, programs: Option<memo::Programs>) -> Self {
        context.begin(Side::Device);
        let (kernels, definitions) = context.kernel_definitions();
        let numbers =
            definitions.iter().enumerate().map(|(number, it)| (it.overload, number)).collect();
        Self { context, kernels, definitions, numbers, programs }
    }

    /// The kernels that the main file and its headers define, in order.
    pub fn kernels(&self) -> &[SourceKernel] {
        &self.kernels
    }

    pub fn host(&mut self) -> LoweredHost {
        if let Some(host) = self.programs.as_ref().and_then(|memo| memo.host()) {
            return host;
        }
        let (linked, instances) = self.lower_host();
        let may_keep = self.programs.is_some()
            && instances.iter().all(|it| it.kernel.is_none() || self.memo_key(it).is_some());
        if let Some(memo) = self.programs.as_mut().filter(|_| may_keep) {
            memo.keep_host(linked.clone(), &instances);
        }
        LoweredHost { lowered: linked.lowered, instances }
    }

    fn lower_host(&mut self) -> (Linked, Vec<SourceInstance>) {
        let (linked, functions, certain) = self.context.host_program();
        let mut namesakes: FxHashMap<_, usize> = FxHashMap::default();
        let signatures = functions.into_iter().zip(&linked.lowered.program.kernels).enumerate();
        let instances = signatures.map(|(position, (function, signature))| {
            let mut instance =
                self.with_signature(function, signature.clone(), position >= certain);
            // Two lambdas, or two local classes, may be spelled alike.
            let count = namesakes
                .entry((instance.kernel, &signature.name, &signature.template_arguments))
                .or_default();
            *count += 1;
            if let Some(last) = instance.signature.template_arguments.last_mut()
                && *count > 1
                && instance.kernel.is_some()
            {
                *last = format!("{last} #{count}").into();
            }
            instance
        });
        let instances = instances.collect();
        (linked, instances)
    }

    /// The instances that exist without a launch: the kernel itself if it is no template, else its
    /// explicit instantiations and `// gpulint: instantiate=` comments.
    pub fn declared_instances(&mut self, kernel: usize) -> Vec<SourceInstance> {
        self.context.begin(Side::Device);
        let functions = self.context.declared_instances(self.definitions[kernel]);
        functions.into_iter().map(|function| self.describe(function, false)).collect()
    }

    /// An instance for a template that nothing instantiates: its defaults, else assumed arguments.
    pub fn fallback_instance(&mut self, kernel: usize) -> Option<SourceInstance> {
        self.context.begin(Side::Device);
        let (function, is_assumed) =
            self.context.assumed_instance(self.definitions[kernel].overload)?;
        Some(self.describe(function, is_assumed))
    }

    /// The instance with the template arguments that another unit's launch spells.
    pub fn instance(
        &mut self,
        kernel: usize,
        template_arguments: &[Name],
    ) -> Option<SourceInstance> {
        if !self.kernels[kernel].is_template {
            let mut own = self.declared_instances(kernel).into_iter();
            return own
                .find(|instance| instance.signature.template_arguments == template_arguments);
        }
        self.context.begin(Side::Device);
        let text = format!("<{}>", template_arguments.join(", "));
        let function = self.context.spelled_instance(self.definitions[kernel].overload, &text)?;
        Some(self.describe(function, false))
    }

    /// Like [`Self::instance`], but `None` unless the spelling says all there is to know.
    pub fn exact_instance(
        &mut self,
        kernel: usize,
        template_arguments: &[Name],
    ) -> Option<SourceInstance> {
        let instance = self.instance(kernel, template_arguments)?;
        let arguments = self.context.functions[instance.function?].arguments.clone();
        let is_exact = instance.signature.template_arguments == template_arguments
            && !arguments.iter().any(|argument| self.context.holds_unknown(argument));
        is_exact.then_some(instance)
    }

    /// The instance and all that it calls. Its entry has no blocks if the unit only declares it.
    pub fn lower(&mut self, instance: &SourceInstance) -> Lowered {
        let key = if self.programs.is_some() { self.memo_key(instance) } else { None };
        let kept =
            self.programs.as_mut().zip(key.as_ref()).and_then(|(memo, key)| memo.kernel(key));
        if let Some(lowered) = kept {
            return lowered;
        }
        let Some(function) = instance.function.or_else(|| self.spelled_function(instance)) else {
            return Lowered::default();
        };
        let linked = self.context.kernel_program(function);
        if let Some((memo, key)) = self.programs.as_mut().zip(key) {
            memo.keep_kernel(key, linked.clone());
        }
        linked.lowered
    }

    /// `None` if the spelling means something else, as that of a lambda or a local class does.
    fn memo_key(&mut self, instance: &SourceInstance) -> Option<memo::InstanceKey> {
        let is_spelled =
            instance.function.is_none() || instance.function == self.spelled_function(instance);
        let kernel = instance.kernel.filter(|_| is_spelled)?;
        Some((kernel, instance.signature.template_arguments.clone()))
    }

    fn spelled_function(&mut self, instance: &SourceInstance) -> Option<FunctionId> {
        self.exact_instance(instance.kernel?, &instance.signature.template_arguments)?.function
    }

    fn describe(&mut self, function: FunctionId, is_assumed: bool) -> SourceInstance {
        let signature = self.context.kernel_signature(function);
        self.with_signature(function, signature, is_assumed)
    }

    fn with_signature(
        &self,
        function: FunctionId,
        signature: KernelSignature,
        is_assumed: bool,
    ) -> SourceInstance {
        let kernel = self.numbers.get(&self.context.functions[function].overload).copied();
        SourceInstance { kernel, signature, is_assumed, function: Some(function) }
    }
}
