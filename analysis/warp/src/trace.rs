//! The record of one run. The machine writes it, and every analysis is a function of it.
//!
//! All threads of the block advance together, so events are in program order. Where a branch splits
//! them, or forks on something unknown, one side's events come first and then the other's.

use gpulint_ir::{
    Async, AtomicOp, BlockId, BranchKind, External, FunctionId, Intrinsic, Name, Note, ObjectId,
    SiteId, Space, Type, WarpOp,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::facts::{AccessForm, Incomplete, Operation, Place};
use crate::value::lanes::Vectors;
use crate::value::mask::MaskId;
use crate::value::store::Cell;
use crate::value::term::{TermId, Terms};
use crate::value::{Base, Origin, Value};

/// The most bytes that one thread moves in one request.
pub(crate) const WIDEST_ACCESS: u32 = 16;
/// What the size and the addresses of a bulk copy must be multiples of.
pub(crate) const BULK_ALIGNMENT: u32 = 16;

gpulint_ir::index_type!(
    /// A function, entered through one chain of calls. Frame 0 is outside every function.
    pub(crate) FrameId
);
gpulint_ir::index_type!(
    /// The inexact conditions that led somewhere. Path 0 has none.
    pub(crate) PathId
);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct At {
    pub frame: FrameId,
    pub site: SiteId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    /// In frame 0 for an entry.
    pub called_at: At,
    pub function: FunctionId,
}

/// One side of a branch whose condition is not exact, and the path that led to that branch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Path {
    pub parent: PathId,
    pub depth: u32,
    pub condition: TermId,
    pub holds: bool,
    /// The number of the branch's event, which both sides share.
    pub branch: usize,
    /// Whether the same threads also ran the other side.
    pub is_fork: bool,
    /// Whether one side of the branch leaves a loop.
    pub leaves_loop: bool,
    /// The condition's own origin.
    pub origin: Origin,
    /// Whether this run's stand-ins would have taken the other side.
    pub is_contrary: bool,
    /// Where both sides meet again.
    pub until: Option<(FrameId, BlockId)>,
    /// The origins of all conditions so far.
    pub all: Origin,
    /// The unknown inputs whose stand-ins some condition so far contradicts, as in `Node::unknowns`.
    pub contradicted: u64,
    /// Whether some condition so far picks single lanes by data, as `tid == owner[row]` does.
    pub is_sparse: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub at: At,
    pub mask: MaskId,
    pub path: PathId,
    /// How many executions this one stands for, counting skipped trips.
    pub weight: f64,
    /// In the last trips of a loop, after those that were skipped.
    pub follows_skip: bool,
    pub kind: EventKind,
}

#[derive(Clone, Debug)]
pub(crate) enum EventKind {
    /// On the host, only for the first block of a function.
    Block(BlockId),
    Request(Request),
    /// Only in a run that counts instructions. It follows the instruction's own events.
    Instruction(Executed),
    /// After a fork, `then` and `otherwise` are both the whole mask.
    Branch {
        block: BlockId,
        kind: BranchKind,
        condition: Value,
        then: MaskId,
        otherwise: MaskId,
    },
    Loop(LoopEvent),
    Barrier,
    WarpBarrier {
        mask: Value,
    },
    AsyncCommit,
    AsyncWait {
        pending: Value,
    },
    Fence,
    Async(Box<AsyncEvent>),
    /// Only in a run for the replay: an instruction takes a result of the `wgmma` of this event.
    UsesAccumulator(usize),
    /// Code that may synchronise or touch memory in ways that the trace does not show.
    Unmodelled,
    Exchange {
        op: WarpOp,
        mask: Option<Value>,
        width: Option<Value>,
        /// A shuffle's source lane or distance.
        lane: Option<Value>,
        result: TermId,
    },
    /// A read of an element of a local variable that nothing has written.
    Unwritten {
        object: ObjectId,
        offset: i64,
        result: TermId,
    },
    Note(Note),
    /// A call to a library routine on the device.
    Math(Box<MathCall>),
    /// A call to a host function that has no body here.
    Call(Box<CallEvent>),
    Launch(Box<LaunchEvent>),
    /// The host's entry of this number has returned.
    Returned(usize, Value),
    /// A host function starts with this stream for a parameter. Its term is the caller's, wrapped in a
    /// `Term::Stream` of its own.
    GivenStream {
        parameter: usize,
        stream: Value,
    },
}

/// An instruction whose result, if it has one, a compiler could not fold.
#[derive(Clone, Debug)]
pub(crate) struct Executed {
    pub block: BlockId,
    pub position: u32,
    /// In the order of `Op::for_each_input`; undefined for an operand that is no register.
    pub inputs: SmallVec<[TermId; 4]>,
    pub outputs: SmallVec<[TermId; 4]>,
    /// What the first two inputs point into.
    pub bases: [Base; 2],
    /// Whether a result rests on data.
    pub is_data: bool,
    /// Whether its last input changes in a loop that is not unrolled, and so is no constant to the compiler.
    pub is_rolled: bool,
}

/// An access by all threads of the mask. Local variables have one only where an array is indexed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub space: Space,
    pub operation: Operation,
    pub form: AccessForm,
    pub address: Value,
    pub width: u32,
    /// The element type, or an integer type for part of an aggregate.
    pub ty: Type,
    /// How wide the compiler may merge this with its neighbours, going by the types alone.
    pub align: u32,
    pub is_volatile: bool,
    /// What a store of one scalar or an atomic writes.
    pub value: Option<Value>,
    /// What a load of one scalar or an atomic gives.
    pub result: TermId,
    pub atomic: Option<AtomicOp>,
    /// For [`AccessForm::Matrix`] and shared fragments, the number of 8 x 8 matrices.
    pub matrices: u32,
    /// False where the addresses do not tell the cost.
    pub is_modelled: bool,
    /// Of an asynchronous copy.
    pub bypasses_l1: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct AsyncEvent {
    pub op: gpulint_ir::Async<Value>,
    /// Of a copy, if they are exact.
    pub bytes: Option<u32>,
    /// The memory that a copy uses, each side as one request of at least 16 bytes.
    pub sides: Vec<Request>,
    /// A wait that only looks, and does not spin until the phase is complete.
    pub is_peek: bool,
    /// A wait in a loop that tries other barriers too, and so need not be held by this one.
    pub is_polled: bool,
}

/// Its event's site is the loop's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LoopEvent {
    Enter,
    /// Another trip starts. It is `fused` with the last if a compiler would unroll the two together.
    Repeat {
        fused: bool,
        /// Whether the compiled code still has a loop here, unrolled or not.
        is_rolled: bool,
    },
    /// Trips that did not run.
    Skip,
    /// In a run that counts instructions: threads make different numbers of trips, and the skip was of
    /// the mean over the warps. These are the longest warp's trips and the mean thread's, over that.
    Uneven {
        longest: f64,
        lanes: f64,
    },
    /// In a run that counts instructions, an unknown number of trips is left out. In one for the replay,
    /// the threads go no further.
    Cut,
    Leave {
        trips: Option<u64>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct MathCall {
    pub name: Name,
    pub intrinsic: Intrinsic,
    pub arguments: SmallVec<[Value; 3]>,
}

#[derive(Clone, Debug)]
pub(crate) struct CallEvent {
    pub callee: External,
    pub arguments: SmallVec<[Value; 3]>,
    /// For each argument, the cells of the variable that it points to, before the call.
    pub pointees: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug)]
pub(crate) struct LaunchEvent {
    pub kernel: Value,
    pub grid: [Value; 3],
    pub block: [Value; 3],
    pub cluster: [Value; 3],
    pub is_dependent: Value,
    pub shared_bytes: Value,
    pub stream: Value,
    /// The parts of each argument; a scalar has one, at offset 0.
    pub arguments: Vec<Vec<Cell>>,
    pub configuration_sites: Vec<SiteId>,
}

/// The kind of storage that a value needs on the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RegisterClass {
    /// A constant or a kernel argument, which instructions read in place.
    #[default]
    Free,
    /// The same in the whole block.
    Uniform,
    /// An address in shared memory, which takes 32 bits.
    SharedAddress,
    /// Computed from the thread's number.
    PerThread,
    /// Read from memory, or computed from what was.
    Data,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct VaryingBytes {
    pub all: u64,
    /// Without indices and addresses.
    pub data: u64,
}

/// A use of some words of a fragment: a local tensor, in a program that has a library's code.
#[derive(Clone, Debug)]
pub(crate) struct FragmentUse {
    pub object: ObjectId,
    pub words: std::ops::Range<usize>,
    pub kind: FragmentUseKind,
    /// How many events came before it.
    pub event: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FragmentUseKind {
    Read,
    /// A write of what comes straight from memory.
    Fill,
    Write,
}

pub(crate) struct Trace {
    pub events: Vec<Event>,
    pub vectors: Vectors,
    pub terms: Terms,
    pub frames: Vec<Frame>,
    pub paths: Vec<Path>,
    pub incomplete: Vec<Incomplete>,
    pub unchecked: Vec<Incomplete>,
    /// The loops that did not run every trip, by frame and number in their function, with whether
    /// each evenly moving comparison in them was followed to where it turns.
    pub sampled_loops: FxHashMap<(FrameId, usize), bool>,
    /// The host functions that did not run in full.
    pub cut_short: Vec<FunctionId>,
    /// Whether some result could differ in another block.
    pub reads_block_index: bool,
    /// What the entry's `__restrict__` parameters point to.
    pub restricted: Vec<Base>,
    /// The instructions that ran.
    pub steps: usize,
    /// Whether the run ended at its limit of steps.
    pub is_stopped: bool,
    /// For each function that ran, the most that each of its registers held.
    pub held: Vec<Vec<RegisterClass>>,
    /// For each local object, the most bytes that differed between threads.
    pub varying_bytes: FxHashMap<ObjectId, VaryingBytes>,
    pub fragment_uses: Vec<FragmentUse>,
}

impl EventKind {
    pub fn async_op(&self) -> Option<&Async<Value>> {
        if let Self::Async(event) = self { Some(&event.op) } else { None }
    }
}

impl Trace {
    pub fn new(threads: usize, warp_size: usize) -> Self {
        Self {
            events: Vec::with_capacity(1024),
            vectors: Vectors::new(threads, warp_size),
            terms: Terms::new(),
            frames: vec![Frame::default()],
            paths: vec![Path::default()],
            incomplete: Vec::new(),
            unchecked: Vec::new(),
            sampled_loops: FxHashMap::default(),
            cut_short: Vec::new(),
            reads_block_index: false,
            restricted: Vec::new(),
            steps: 0,
            is_stopped: false,
            held: Vec::new(),
            varying_bytes: FxHashMap::default(),
            fragment_uses: Vec::new(),
        }
    }

    /// `at`, then the call that leads to it, and so on out to the entry.
    pub fn stack(&self, at: At) -> impl Iterator<Item = At> {
        std::iter::successors(Some(at), |at| Some(self.frames[at.frame.index()].called_at))
            .take_while(|at| at.frame != FrameId(0))
    }

    pub fn place(&self, at: At) -> Place {
        let mut place: Place = self.stack(at).map(|at| at.site).collect();
        place.reverse();
        place
    }

    /// The frame of the entry in which an event happens.
    pub fn entry_of(&self, event: usize) -> Option<FrameId> {
        self.stack(self.events[event].at).last().map(|at| at.frame)
    }

    pub fn path(&self, id: PathId) -> &Path {
        &self.paths[id.index()]
    }

    /// The conditions of a path, the latest first.
    pub fn conditions(&self, id: PathId) -> impl Iterator<Item = &Path> {
        std::iter::successors(Some(self.path(id)), |path| Some(self.path(path.parent)))
            .take_while(|path| path.depth > 0)
    }
}
