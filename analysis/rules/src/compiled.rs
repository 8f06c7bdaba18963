//! What compiled code adds to the analysis of a kernel.

use std::path::Path;
use std::sync::Arc;

use gpulint_ir::{Name, Span};
use gpulint_warp::Place;

/// What only the vendor's compiler can tell of an instance, beside its [`Resources`](crate::Resources).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Compiled {
    pub symbol: Name,
    /// The compiler and its version.
    pub compiler: Name,
    pub language: KernelLanguage,
    /// The spill instructions at each place.
    pub spills: Vec<(Span, u32)>,
    /// The live registers at each place; empty where the machine code was not read.
    pub live_registers: Vec<(Span, u32)>,
    /// The other local-memory instructions at each place; `None` where the machine code was not read.
    pub local_accesses: Option<Vec<(Span, u32)>>,
    /// The accesses whose cost was worked out on the PTX, and not only estimated from the source.
    pub priced: Vec<Place>,
    /// The branches for which the machine code has no jump: both sides run, under predicates.
    pub predicated: Vec<Place>,
    /// Whether all of its PTX was evaluated, which makes up for the gaps in the source's accesses.
    pub is_whole: bool,
    /// The lines whose compiled code has FP64 arithmetic, with the calls that lead to them; `None`
    /// where no code was read.
    pub fp64: Option<Vec<Span>>,
    /// Why ptxas runs `wgmma` instructions one after another, and why it ignores `setmaxnreg`.
    pub serialized_products: Option<String>,
    pub ignored_reallocation: Option<String>,
    /// The waits and arrivals that it adds for `wgmma`, each with the line that needs it.
    pub injected: Vec<(String, Option<Span>)>,
    /// Empty unless reports were asked for.
    pub listing: Listing,
    /// `None` unless reports were asked for, or registers spill.
    pub counts: Option<MachineCounts>,
}

/// What one block runs of the machine code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MachineCounts {
    /// `None` where the loops of the machine code could not be matched with the source's.
    pub mix: Option<gpulint_hardware::Mix>,
    /// The requests of spill loads and then of stores, each with the bytes that one lane moves in all.
    pub spills: [(f64, f64); 2],
}

/// What a kernel was written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KernelLanguage {
    /// CUDA or HIP, or not known.
    #[default]
    Cpp,
    /// Triton maps elements to threads and lays out shared memory itself.
    Triton,
}

/// A kernel's compiled code as text, each line with its place in the source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// Empty for AMD targets, and for a cubin that came without PTX.
    pub ptx: Arc<[ListingLine]>,
    /// SASS or AMD's ISA. Empty without a disassembler.
    pub machine: Arc<[ListingLine]>,
    /// The distinct chains of calls, innermost first. They are apart from the text so that an edit
    /// moves them cheaply.
    pub stacks: Vec<Vec<Span>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListingLine {
    /// An instruction, or a label with its colon.
    pub text: String,
    /// An index into [`Listing::stacks`].
    pub stack: usize,
}

impl Listing {
    /// The source line that gave a line of the listing, and the calls that it was inlined through.
    pub fn stack(&self, line: &ListingLine) -> &[Span] {
        &self.stacks[line.stack]
    }

    /// Whether a line of the listing comes from a source line, or from code inlined into it.
    pub fn comes_from(&self, line: &ListingLine, file: &Path, number: u32) -> bool {
        self.stack(line).iter().any(|span| span.start.line == number && *span.file == *file)
    }
}
