//! Programs, functions and memory objects.

use crate::{Instruction, Name, Operand, SiteId, index_type};

index_type!(pub FunctionId);
index_type!(pub ObjectId);
index_type!(
    /// A kernel instance that host code names: an index into [`Program::kernels`].
    pub KernelId
);
index_type!(
    /// A basic block of one function. Block 0 is the entry, and nothing jumps to it.
    pub BlockId
);
index_type!(
    /// A mutable scalar of one function.
    pub Register
);

/// One kernel instance with all that it calls, or the host code of one translation unit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Program {
    /// The kernel; or `main` and each host function that other files may call.
    pub entries: Vec<FunctionId>,
    pub functions: Vec<Function>,
    pub objects: Vec<Object>,
    /// The kernel instances that [`Operand::Kernel`] refers to. Their bodies are other programs.
    pub kernels: Vec<KernelSignature>,
    /// The attributes of the entry, for a kernel.
    pub attributes: KernelAttributes,
    /// Which instance the entry is, for a kernel from source.
    pub identity: std::sync::Arc<Identity>,
}

/// What tells an instance of a kernel from all others, for comparison with a compiler's symbols.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The template arguments as a demangler spells them: in full, with enumerators as numbers and a
    /// lambda under the function that holds it. `?` stands for what is not known.
    pub arguments: Vec<Name>,
    /// The inline namespaces that these and the kernel's own name leave out.
    pub inline_namespaces: Vec<Name>,
}

impl Program {
    pub fn has_library_code(&self) -> bool {
        self.functions.iter().any(|function| function.role == FunctionRole::Library)
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    /// The parameters of the program's kernel.
    pub fn entry_parameters(&self) -> Option<&[Parameter]> {
        Some(&self.function(*self.entries.first()?).parameters)
    }

    pub fn object(&self, id: ObjectId) -> &Object {
        &self.objects[id.index()]
    }

    pub fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        FunctionId::new(self.functions.len() - 1)
    }

    pub fn add_object(&mut self, object: Object) -> ObjectId {
        self.objects.push(object);
        ObjectId::new(self.objects.len() - 1)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct KernelAttributes {
    /// The first argument of `__launch_bounds__`, or the product of `.maxntid`.
    pub max_threads: Option<u32>,
    /// The second argument of `__launch_bounds__`, or `.minnctapersm`. On AMD GPUs it counts
    /// wavefronts for each SIMD.
    pub min_blocks: Option<u32>,
    /// `__maxnreg__` or `.maxnreg`.
    pub max_registers: Option<u32>,
    /// `__block_size__` or `.reqntid`.
    pub required_block: Option<[u32; 3]>,
    pub cluster: Option<[u32; 3]>,
    /// The build passes `--use_fast_math`, and the functions here are not yet replaced.
    pub is_fast_math: bool,
}

impl KernelAttributes {
    /// The blocks that must fit on a multiprocessor: `min_blocks`, and at least one.
    pub fn least_blocks(&self) -> u32 {
        self.min_blocks.unwrap_or(1).max(1)
    }
}

/// What host code knows of a kernel instance.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct KernelSignature {
    /// Qualified with its namespaces.
    pub name: Name,
    pub template_arguments: Vec<Name>,
    pub parameters: Vec<Parameter>,
    pub block_size: Option<BlockSize>,
}

/// The arguments of `__block_size__`, which replace the block that a launch names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockSize {
    pub block: [u32; 3],
    /// If this is given, a launch's grid counts clusters and not blocks.
    pub cluster: Option<[u32; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    I8,
    I16,
    I32,
    I64,
    /// 64 bits wide. PTX uses plain integers for addresses, which works too.
    Pointer,
    F8,
    /// `half` and `bfloat16`.
    F16,
    F32,
    F64,
}

impl Type {
    pub fn bytes(self) -> u32 {
        match self {
            Self::Bool | Self::I8 | Self::F8 => 1,
            Self::I16 | Self::F16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::Pointer | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F8 | Self::F16 | Self::F32 | Self::F64)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Function {
    /// Qualified with its namespaces and class, without template arguments.
    pub name: Name,
    pub role: FunctionRole,
    /// The name in its definition.
    pub site: SiteId,
    /// Parameter `i` arrives in register `i`.
    pub parameters: Vec<Parameter>,
    pub registers: Vec<RegisterInfo>,
    /// The [`Space::Local`] objects that begin and end with each call.
    pub locals: Vec<ObjectId>,
    /// Empty for a function that is declared but not defined here.
    pub blocks: Vec<Block>,
}

/// What sets a function apart from the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum FunctionRole {
    #[default]
    Plain,
    Main,
    Lambda,
    /// A device function in a library's header.
    Library,
    /// Its name says that it measures time.
    Timer,
}

impl Function {
    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }

    pub fn type_of(&self, register: Register) -> Type {
        self.registers[register.index()].ty
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// Visits the inputs of every instruction and terminator.
    pub fn for_each_input(&self, mut visit: impl FnMut(&Operand)) {
        for block in &self.blocks {
            block.instructions.iter().for_each(|it| it.op.for_each_input(&mut visit));
            block.terminator.input().iter().for_each(&mut visit);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RegisterInfo {
    pub ty: Type,
    /// The variable or expression that it holds, in the user's words, where that is worth showing.
    pub name: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub name: Name,
    /// The whole declaration of the parameter.
    pub site: SiteId,
    /// [`Type::Pointer`] for an aggregate, which arrives by address.
    pub ty: Type,
    /// The type as the source spells it, which tells overloads apart; empty for PTX.
    pub type_name: Name,
    pub stream: Option<StreamPassing>,
    pub aggregate: Option<Aggregate>,
    pub is_restrict: bool,
    /// A pointer or reference to `const`.
    pub is_read_only: bool,
    /// A kernel's aggregate whose address is that of a local copy, as it is not `__grid_constant__`.
    pub is_copied: bool,
}

/// How a parameter takes a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StreamPassing {
    Value,
    Reference,
}

impl Parameter {
    pub fn scalar(name: Name, ty: Type, site: SiteId) -> Self {
        let type_name = Name::default();
        Self {
            name,
            site,
            ty,
            type_name,
            stream: None,
            aggregate: None,
            is_restrict: false,
            is_read_only: false,
            is_copied: false,
        }
    }
}

/// The layout of a struct that is passed by value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Aggregate {
    pub size: u64,
    /// Its scalar leaves, as far as they are known. They only give names to unknown values.
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// The path below the parameter, such as `.shape.rows` or `.strides[2]`.
    pub path: Name,
    pub offset: u64,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Space {
    /// Device memory, and the static storage of host code.
    Global,
    Shared,
    /// One thread's variables, whether they end in registers or in local memory.
    Local,
    Constant,
}

/// A variable, array or temporary in memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    /// Empty for a temporary.
    pub name: Name,
    /// The declarator: `tile[32][32]`.
    pub site: SiteId,
    pub space: Space,
    /// `None` for `extern __shared__` arrays, which all start at one address, and for unknown types.
    pub size: Option<u64>,
    pub align: u32,
    /// The array bounds, outermost first; empty for anything but a sized array.
    pub dimensions: Vec<Dimension>,
    /// The size of one element of an array, else of the object.
    pub element_size: u64,
    /// Those of a struct in shared memory.
    pub members: Vec<DataMember>,
    pub is_const: bool,
    /// Declared `extern __shared__`: the launch gives its size.
    pub is_dynamic: bool,
    /// For static storage, a function of no arguments that stores the first value.
    pub initializer: Option<FunctionId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataMember {
    pub name: Name,
    pub bytes: std::ops::Range<u64>,
    /// The size of one element, if it is an array of one dimension.
    pub element_size: Option<u64>,
}

impl Object {
    pub fn new(name: Name, site: SiteId, space: Space, size: Option<u64>, align: u32) -> Self {
        Self {
            name,
            site,
            space,
            size,
            align,
            dimensions: Vec::new(),
            element_size: size.unwrap_or(1),
            members: Vec::new(),
            is_const: false,
            is_dynamic: false,
            initializer: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dimension {
    pub length: u64,
    /// The expression between the brackets.
    pub site: SiteId,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
    /// Set on the block that a source loop's back edge jumps to.
    pub heads_loop: Option<LoopSource>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopSource {
    /// From the loop's keyword to the closing parenthesis of its head.
    pub site: SiteId,
    pub unroll: Unroll,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Unroll {
    #[default]
    Unspecified,
    /// `#pragma unroll`.
    Full,
    /// `#pragma unroll N`; 1 forbids unrolling.
    By(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Terminator {
    Jump(BlockId),
    /// `&&`, `||` and `switch` become chains of branches. Every branch of one statement carries that
    /// statement's kind, and the site of its whole condition.
    Branch {
        condition: Operand,
        then: BlockId,
        otherwise: BlockId,
        kind: BranchKind,
        site: SiteId,
    },
    Return(Option<Operand>),
    /// The thread or process ends here: `exit`, `trap`, `throw`, a failed `assert`.
    Exit,
}

impl Default for Terminator {
    fn default() -> Self {
        Self::Return(None)
    }
}

impl Terminator {
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        let targets = match *self {
            Self::Jump(target) => [Some(target), None],
            Self::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Self::Return(_) | Self::Exit => [None, None],
        };
        targets.into_iter().flatten()
    }

    pub fn input(&self) -> Option<Operand> {
        match *self {
            Self::Branch { condition, .. } => Some(condition),
            Self::Return(value) => value,
            Self::Jump(_) | Self::Exit => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BranchKind {
    /// An `if`, or a `bra` in PTX.
    If,
    Loop,
    Switch,
    /// `?:`, or `&&` and `||` used as values.
    Expression,
    /// The guard of one predicated PTX instruction, or an `assert`: not reported as a branch.
    Predicate,
}
