//! Instructions and their operands.

use crate::{
    Async, Availability, ComputeClass, External, FunctionId, Intrinsic, KernelId, Name, ObjectId,
    Register, SiteId, Space, Sync, Type,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub op: Op,
    /// The whole expression: `a[i]` for its load or store, `a * b` for a product.
    pub site: SiteId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(Register),
    /// An integer, `bool` or null pointer. Only the bits of the type in use count.
    Int(i64),
    /// The bits of an `f64`, whatever the type in use.
    Float(u64),
    /// The address of an object.
    Object(ObjectId),
    Function(FunctionId),
    Kernel(KernelId),
    /// A value of which nothing is known, not even that threads agree on it.
    Unknown,
}

impl Operand {
    pub fn float(value: f64) -> Self {
        Self::Float(value.to_bits())
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Copies the bits, also between an integer and a float. A `double` literal gets a move of its
    /// own, so that it has a site.
    Move {
        to: Register,
        from: Operand,
    },
    /// `ty` is the operand's type.
    Unary {
        to: Register,
        op: UnaryOp,
        ty: Type,
        from: Operand,
    },
    /// `ty` is the type of both operands; a shift count may have any integer type.
    Binary {
        to: Register,
        op: BinaryOp,
        ty: Type,
        signed: bool,
        left: Operand,
        right: Operand,
    },
    /// Converts the value from `ty` to the register's type. `signed` describes the source if that is
    /// an integer, else the result. `implicit` is false for a cast that the user wrote, and in PTX.
    Convert {
        to: Register,
        from: Operand,
        ty: Type,
        signed: bool,
        implicit: bool,
    },
    Select {
        to: Register,
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    },
    /// `base + index * scale` in 64 bits: subscripts, pointer arithmetic and fields (scale 1).
    /// `ty` and `signed` describe the index, which is not widened first.
    Index {
        to: Register,
        base: Operand,
        index: Operand,
        ty: Type,
        signed: bool,
        scale: i64,
    },
    Special {
        to: Register,
        which: Special,
    },
    /// A pure function whose values are not modelled, such as `sinf`, `mma` or a texture fetch.
    /// `name` is the function or opcode, for messages. Threads with equal inputs get equal results.
    Compute {
        to: Vec<Register>,
        name: Name,
        intrinsic: Intrinsic,
        class: ComputeClass,
        inputs: Vec<Operand>,
    },
    /// One request for consecutive elements of type `access.ty`, one for each register.
    Load {
        to: Vec<Register>,
        access: Access,
    },
    Store {
        values: Vec<Operand>,
        access: Access,
    },
    Atomic {
        to: Option<Register>,
        op: AtomicOp,
        value: Operand,
        access: Access,
    },
    /// Copies an aggregate; the evaluator splits it into requests as the alignments allow.
    Copy {
        to: Access,
        from: Access,
        bytes: u64,
    },
    /// Sets an aggregate to zero, as `= {}` does.
    Zero {
        to: Access,
        bytes: u64,
    },
    /// `cp.async` or a pipeline copy of 4, 8 or 16 bytes, from global to shared memory.
    AsyncCopy {
        to: Operand,
        from: Operand,
        bytes: u32,
        /// How many of the bytes are read; the rest are filled with zeros.
        source_bytes: Operand,
        /// `.cg`, as against `.ca`.
        bypasses_l1: bool,
    },
    /// `ldmatrix` or `stmatrix`: lanes `8k..8k+8` give the rows of matrix `k`, 16 bytes each.
    Matrix {
        to: Vec<Register>,
        address: Operand,
        matrices: u32,
        is_store: bool,
    },
    Fragment(Box<Fragment>),
    Sync(Sync),
    Async {
        to: Option<Register>,
        op: Box<Async<Operand>>,
    },
    /// An exchange between the lanes of a warp. `mask` is `None` for forms that take none.
    Warp {
        to: Option<Register>,
        op: WarpOp,
        mask: Option<Operand>,
        value: Operand,
    },
    Call(Box<Call>),
    Launch(Box<LaunchOp>),
    /// A fact about the code here that changes no value.
    Note(Note),
    /// Code that the front end did not understand. Its results, and whatever `inputs` point to,
    /// become unknown; it may synchronise; and a kernel that reaches it is incomplete.
    Unsupported {
        to: Vec<Register>,
        inputs: Vec<Operand>,
        reason: Name,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    /// Bitwise, which for [`Type::Bool`] is logical.
    Not,
    Abs,
    PopCount,
    LeadingZeros,
    /// `__ffs`: the position of the lowest set bit, from 1, or 0.
    FindFirstSet,
    ReverseBits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// The upper half of the double-width product.
    MulHigh,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    /// The comparison of integers that holds where this one fails. Other operations stay as they are.
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Ge => Self::Lt,
            Self::Gt => Self::Le,
            Self::Le => Self::Gt,
            other => other,
        }
    }

    /// The comparison that says the same with its operands swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Lt => Self::Gt,
            Self::Gt => Self::Lt,
            Self::Le => Self::Ge,
            Self::Ge => Self::Le,
            other => other,
        }
    }
}

/// A built-in variable. An axis is 0, 1 or 2 for x, y or z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    ThreadIndex(u8),
    BlockIndex(u8),
    BlockSize(u8),
    GridSize(u8),
    Lane,
    WarpSize,
    DynamicSharedBytes,
    /// The blocks of a cluster.
    ClusterSize(u8),
    /// Unknown, but the same in the whole block, as `%smid` is.
    UnknownInBlock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub address: Operand,
    /// The space that the instruction names. With `None` the address decides.
    pub space: Option<Space>,
    /// The type of one element; unused by [`Op::Copy`] and [`Op::Zero`].
    pub ty: Type,
    /// The alignment that the compiler may assume of the object around the address: 16 for each
    /// field of a `float4`. Neighbouring accesses can merge up to this width.
    pub align: u32,
    pub is_volatile: bool,
}

impl Access {
    /// A plain, naturally aligned access.
    pub fn new(address: Operand, ty: Type) -> Self {
        Self { address, space: None, ty, align: ty.bytes(), is_volatile: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    /// Also subtraction, increment and decrement.
    Add,
    MinMax,
    Bitwise,
    Exchange,
    CompareAndSwap,
}

/// `wmma::load_matrix_sync` or `store_matrix_sync`: a warp moves one tile.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fragment {
    pub address: Operand,
    pub space: Option<Space>,
    /// The leading dimension, in elements.
    pub stride: Operand,
    pub role: FragmentRole,
    /// m, n and k.
    pub shape: [u32; 3],
    pub element_bytes: u32,
    /// Nonzero for row-major.
    pub row_major: Operand,
    pub is_store: bool,
    /// The registers that a PTX load defines. Source keeps fragments in objects.
    pub to: Vec<Register>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FragmentRole {
    A,
    B,
    Accumulator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WarpOp {
    /// `width` is `None` where the caller left it to default to the warp size.
    Shuffle {
        mode: ShuffleMode,
        lane: Operand,
        width: Option<Operand>,
    },
    Ballot,
    Any,
    All,
    ActiveMask,
    /// `__reduce_*_sync`: an unknown result on which the lanes agree.
    Reduce,
    /// `__match_*_sync`: an unknown result for each lane.
    Match,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShuffleMode {
    Index,
    Up,
    Down,
    Xor,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub to: Option<Register>,
    pub callee: Callee,
    pub arguments: Vec<Operand>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// [`Operand::Function`], or a register that holds one.
    Value(Operand),
    External(External),
}

/// A kernel launch, in any of its spellings. Its site runs from the kernel's name to `>>>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LaunchOp {
    /// [`Operand::Kernel`], or a register that holds one.
    pub kernel: Operand,
    pub grid: [Operand; 3],
    pub block: [Operand; 3],
    /// The cluster that a launch attribute asks for, or ones.
    pub cluster: [Operand; 3],
    /// Whether a launch attribute lets it start before the kernel ahead of it has ended.
    pub is_dependent: Operand,
    pub shared_bytes: Operand,
    pub stream: Operand,
    pub arguments: LaunchArguments,
    /// The expressions between `<<<` and `>>>`: two to four of them, or none for other spellings.
    pub configuration_sites: Vec<SiteId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LaunchArguments {
    /// One operand for each parameter, converted to its type; an aggregate by its address.
    Direct(Vec<Operand>),
    /// The `void**` of `cudaLaunchKernel`.
    Packed(Operand),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Note {
    /// An intrinsic or opcode that exists on some targets only.
    Requires {
        what: Name,
        availability: Availability,
    },
    /// Memory traffic that is left out, such as a texture's. A kernel that reaches it is incomplete,
    /// but unlike [`Op::Unsupported`] it changes no value and orders no threads.
    Stub {
        reason: Name,
    },
    /// An inline `asm` statement, ahead of its instructions. The site is the whole statement.
    InlineAsm {
        /// What it does that the compiler should be told of, with the opcode that does it.
        effect: Option<(AsmEffect, Name)>,
        clobbers_memory: bool,
    },
    /// The next load claims that its data never changes, as `__ldg` does.
    ReadOnlyLoad,
    /// The next barrier is one of the whole grid.
    GridBarrier,
    Feature(Feature),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AsmEffect {
    Writes,
    /// It orders the accesses after it.
    Waits,
    /// It orders those before it too.
    Fences,
}

/// Hardware that a kernel uses, for reports and for rules that must stay quiet about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Feature {
    TensorCores,
    AsyncCopy,
    /// `cp.async.bulk`, the tensor memory accelerator.
    BulkCopy,
    MemoryBarrier,
    Clusters,
    Fp8,
    Fp64,
    DependentLaunch,
}

/// Visits the inputs of an [`Op`] by shared or by mutable reference.
macro_rules! visit_inputs {
    ($op:expr, $visit:ident, $($borrow:tt)+) => {
        match $op {
            Op::Move { from, .. } | Op::Unary { from, .. } | Op::Convert { from, .. } => $visit(from),
            Op::Binary { left: first, right: second, .. }
            | Op::Index { base: first, index: second, .. }
            | Op::Atomic { value: first, access: Access { address: second, .. }, .. }
            | Op::Copy { to: Access { address: first, .. }, from: Access { address: second, .. }, .. } => {
                $visit(first);
                $visit(second);
            }
            Op::Select { condition: first, then: second, otherwise: third, .. }
            | Op::AsyncCopy { to: first, from: second, source_bytes: third, .. } => {
                [first, second, third].into_iter().for_each($visit);
            }
            Op::Compute { inputs, .. } | Op::Unsupported { inputs, .. } => {
                inputs.into_iter().for_each($visit);
            }
            Op::Load { access: Access { address: only, .. }, .. }
            | Op::Zero { to: Access { address: only, .. }, .. }
            | Op::Matrix { address: only, .. }
            | Op::Sync(Sync::Warp { mask: only } | Sync::AsyncWait { pending: only }) => $visit(only),
            Op::Store { values, access } => {
                $visit($($borrow)+ access.address);
                values.into_iter().for_each($visit);
            }
            Op::Fragment(fragment) => {
                let Fragment { address, stride, row_major, .. } = $($borrow)+ **fragment;
                [address, stride, row_major].into_iter().for_each($visit);
            }
            Op::Warp { op, mask, value, .. } => {
                if let WarpOp::Shuffle { lane, width, .. } = op {
                    std::iter::once(lane).chain(width).for_each(&mut $visit);
                }
                std::iter::once(value).chain(mask).for_each($visit);
            }
            Op::Call(call) => {
                let Call { callee, arguments, .. } = $($borrow)+ **call;
                if let Callee::Value(callee) = callee {
                    $visit(callee);
                }
                arguments.into_iter().for_each($visit);
            }
            Op::Launch(launch) => {
                let LaunchOp { kernel, grid, block, cluster, is_dependent, shared_bytes, stream, arguments, .. } = $($borrow)+ **launch;
                let shapes = [grid, block, cluster].into_iter().flatten();
                [kernel, is_dependent, shared_bytes, stream].into_iter().chain(shapes).for_each(&mut $visit);
                match arguments {
                    LaunchArguments::Direct(arguments) => arguments.into_iter().for_each($visit),
                    LaunchArguments::Packed(array) => $visit(array),
                }
            }
            Op::Special { .. } | Op::Sync(_) | Op::Async { .. } | Op::Note(_) => {}
        }
    };
}

impl Op {
    pub fn for_each_input(&self, mut visit: impl FnMut(&Operand)) {
        if let Self::Async { op, .. } = self {
            op.map(&mut visit);
        }
        visit_inputs!(self, visit, &)
    }

    pub fn for_each_input_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        if let Self::Async { op, .. } = self {
            **op = op.map(|&(mut operand)| {
                visit(&mut operand);
                operand
            });
        }
        visit_inputs!(self, visit, &mut)
    }

    /// The registers that this defines.
    pub fn outputs(&self) -> &[Register] {
        match self {
            Self::Move { to, .. }
            | Self::Unary { to, .. }
            | Self::Binary { to, .. }
            | Self::Convert { to, .. }
            | Self::Select { to, .. }
            | Self::Index { to, .. }
            | Self::Special { to, .. } => std::slice::from_ref(to),
            Self::Compute { to, .. }
            | Self::Load { to, .. }
            | Self::Matrix { to, .. }
            | Self::Unsupported { to, .. } => to,
            Self::Atomic { to, .. } | Self::Warp { to, .. } | Self::Async { to, .. } => {
                to.as_slice()
            }
            Self::Fragment(fragment) => &fragment.to,
            Self::Call(call) => call.to.as_slice(),
            Self::Store { .. }
            | Self::Copy { .. }
            | Self::Zero { .. }
            | Self::AsyncCopy { .. }
            | Self::Sync(_)
            | Self::Launch(_)
            | Self::Note(_) => &[],
        }
    }
}
