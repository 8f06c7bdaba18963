//! Estimates the registers that ptxas will give a kernel.
//!
//! On top of the live values come the loads that ptxas starts early to hide their latency. It gives
//! those up to stay at 32 registers, the last count that allows full occupancy. The model is a
//! regression: `scripts/fit-registers` fits it, and docs/accuracy.md has its error.

use crate::AccessForm;
use gpulint_hardware::Vendor;
use gpulint_ir::{BinaryOp, Op, Operand, Space};
use rustc_hash::FxHashSet;

use super::Kernel;
use crate::facts::Operation;
use crate::trace::{EventKind, LoopEvent, Trace};

const MOST_REGISTERS: u32 = 255;
/// In each compute unit of an AMD GPU.
const SIMDS: u32 = 4;
const FULL_OCCUPANCY: f64 = 32.0;
/// For the stack pointer and the temporaries of one instruction.
const RESERVED: f64 = 4.0;
/// How often compilers unroll a small loop whose length they do not know.
const UNROLL_FACTOR: u32 = 4;

/// What the estimate is computed from. It describes the compiled code, so it does not depend on how
/// many trips of a loop the evaluator ran.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RegisterFeatures {
    /// The most 32-bit words that are live at once.
    pub live: u32,
    /// The most words that are loaded with no barrier or back edge between them, from global memory
    /// and from shared or constant memory.
    pub loaded_words: [u32; 2],
    /// The memory instructions, after unrolling.
    pub memory_instructions: f64,
    pub has_64_bit_division: bool,
    pub has_launch_bounds: bool,
    /// The most that the compiler may use: the block must fit, as often as its bounds ask.
    pub limit: u32,
}

/// `base + slope * x`.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub base: f64,
    pub slope: f64,
}

/// `slope * min(x, cap)`.
#[derive(Clone, Copy, Debug)]
pub struct Ramp {
    pub slope: f64,
    pub cap: f64,
}

/// The coefficients of the estimate.
#[derive(Clone, Copy, Debug)]
pub struct RegisterModel {
    /// The registers that the live words need are the least of these two. The second is flatter, as
    /// some words of a large kernel go to uniform registers or are computed again.
    pub live: [Line; 2],
    /// What the routine for a 64-bit division needs beyond the values that are live around it.
    pub division: f64,
    /// The registers that go to starting loads early, for each of `loaded_words`.
    pub loaded_words: [Ramp; 2],
    /// The same for the length of the code.
    pub memory_instructions: Ramp,
    /// With `__launch_bounds__`, ptxas knows what it may spend, and starts more loads early.
    pub launch_bounds_factor: f64,
    /// ptxas keeps to 32 registers if the kernel needs no more than the first of these, and would take no
    /// more than the second with all its early loads.
    pub most_needed_within_32: f64,
    pub most_wanted_within_32: f64,
}

impl RegisterModel {
    /// Fitted to ptxas 13.0 for sm_90.
    pub const FITTED: Self = Self {
        live: [Line { base: 6.0, slope: 1.425 }, Line { base: 10.7, slope: 0.7 }],
        division: 4.25,
        loaded_words: [Ramp { slope: 0.91, cap: 12.0 }, Ramp { slope: 0.5, cap: 36.0 }],
        memory_instructions: Ramp { slope: 0.09, cap: 274.0 },
        launch_bounds_factor: 1.35,
        most_needed_within_32: 37.0,
        most_wanted_within_32: 74.4,
    };

    pub fn registers(&self, kernel: &RegisterFeatures) -> u32 {
        let live = f64::from(kernel.live);
        let [small, large] = self.live.map(|line| line.base + line.slope * live);
        let needed = small.min(large) + self.division * f64::from(kernel.has_64_bit_division);
        let ramp = |ramp: Ramp, amount: f64| ramp.slope * amount.min(ramp.cap);
        let early_loads = ramp(self.loaded_words[0], kernel.loaded_words[0].into())
            + ramp(self.loaded_words[1], kernel.loaded_words[1].into())
            + ramp(self.memory_instructions, kernel.memory_instructions);
        let factor = if kernel.has_launch_bounds { self.launch_bounds_factor } else { 1.0 };
        let unconstrained = needed + factor * early_loads;
        let is_capped =
            needed <= self.most_needed_within_32 && unconstrained <= self.most_wanted_within_32;
        let count = match is_capped {
            true => unconstrained.min(FULL_OCCUPANCY),
            false => unconstrained.max(live + RESERVED),
        };
        (count.round() as u32).min(kernel.limit)
    }
}

pub(super) fn features(kernel: &Kernel, trace: &Trace, live: u32) -> RegisterFeatures {
    let (loaded_words, memory_instructions) =
        unrolled_code(trace, kernel.program.has_library_code());
    RegisterFeatures {
        live,
        loaded_words,
        memory_instructions,
        has_64_bit_division: has_64_bit_division(kernel),
        has_launch_bounds: kernel.program.attributes.max_threads.is_some(),
        limit: limit(kernel),
    }
}

fn has_64_bit_division(kernel: &Kernel) -> bool {
    kernel.instructions().any(|instruction| {
        matches!(
            instruction.op,
            Op::Binary { op: BinaryOp::Div | BinaryOp::Rem, ty, right: Operand::Register(_), .. }
                if ty.bytes() == 8
        )
    })
}

/// The compiled body of a loop that is running, or of the kernel.
#[derive(Default)]
struct Body {
    memory_instructions: f64,
    /// The back edges so far.
    repeats: u32,
    /// The trips from here on run code that has been counted already.
    is_counted: bool,
    is_rolled: bool,
}

/// [`RegisterFeatures::loaded_words`] and [`RegisterFeatures::memory_instructions`].
fn unrolled_code(trace: &Trace, has_tensors: bool) -> ([u32; 2], f64) {
    let (mut words, mut most, mut loaded) = ([0; 2], [0; 2], FxHashSet::default());
    let (mut body, mut outer) = (Body::default(), Vec::new());
    for event in &trace.events {
        let mut ends_run = false;
        match event.kind {
            EventKind::Request(ref request) if !body.is_counted => {
                body.memory_instructions += 1.0;
                // An asynchronous copy needs registers only for its addresses, and a library's tensors hold those already.
                let is_free = has_tensors && request.form == AccessForm::AsyncCopy;
                let is_load = request.operation == Operation::Load
                    && request.space != Space::Local
                    && !is_free;
                if is_load && loaded.insert(request.address.term) {
                    let on_chip = usize::from(request.space != Space::Global);
                    words[on_chip] += request.width.div_ceil(4);
                    most[on_chip] = most[on_chip].max(words[on_chip]);
                }
            }
            EventKind::Barrier => ends_run = true,
            EventKind::Loop(LoopEvent::Enter) => {
                let inner = Body { is_counted: body.is_counted, ..Body::default() };
                outer.push(std::mem::replace(&mut body, inner));
            }
            EventKind::Loop(LoopEvent::Repeat { fused, is_rolled }) => {
                body.repeats += 1;
                body.is_rolled |= is_rolled || !fused;
                ends_run = !fused || is_rolled && body.repeats >= UNROLL_FACTOR;
                body.is_counted |= ends_run;
            }
            EventKind::Loop(LoopEvent::Leave { trips }) => {
                let inner = std::mem::replace(&mut body, outer.pop().unwrap_or_default());
                // A loop that is unrolled whole also has code for the trips that were skipped.
                let all = trips.filter(|_| !inner.is_rolled && inner.repeats > 0);
                let factor = all.map_or(1.0, |trips| trips as f64 / f64::from(inner.repeats));
                body.memory_instructions += factor * inner.memory_instructions;
            }
            _ => {}
        }
        if ends_run {
            words = [0; 2];
            loaded.clear();
        }
    }
    (most, body.memory_instructions)
}

fn limit(kernel: &Kernel) -> u32 {
    let attributes = &kernel.program.attributes;
    let threads = attributes.max_threads.unwrap_or(kernel.launch.threads().min(1024) as u32);
    let (target, least) = (kernel.target, attributes.least_blocks());
    // HIP asks for wavefronts on each SIMD, which is as many blocks of one wavefront for each.
    let unit = if target.vendor() == Vendor::Amd { SIMDS * target.lanes() } else { threads };
    let budgets = [(threads, 1), (unit, least)]
        .map(|(threads, blocks)| target.register_budget(threads.max(1), blocks));
    budgets.into_iter().chain([attributes.max_registers]).flatten().fold(MOST_REGISTERS, u32::min)
}
