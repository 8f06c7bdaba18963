//! Estimates the registers that ptxas will give a kernel.
//!
//! On top of the live values come the loads that it starts early to hide their latency. It gives those
//! up to stay at 32 registers, the last count that allows full occupancy. The constants are fitted to
//! ptxas 13.0 for sm_90, on the corpus and on public kernels; docs/accuracy.md has the error.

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
/// ptxas squeezes a kernel to [`FULL_OCCUPANCY`] if it needs, and could use, no more than these.
const SQUEEZED_NEED: f64 = 37.0;
const SQUEEZED_WISH: f64 = 62.0;
/// For the stack pointer and the temporaries of one instruction.
const RESERVED: f64 = 4.0;
/// What the routine for a 64-bit division needs beyond the values that are live around it.
const LONG_DIVISION: f64 = 8.5;
/// With `__launch_bounds__`, ptxas knows what it may spend, and schedules more boldly.
const BOLDNESS: f64 = 1.35;

/// `live` is the most 32-bit words that are live at once.
pub(super) fn registers(kernel: &Kernel, trace: &Trace, live: u32) -> u32 {
    let live = f64::from(live);
    // Some live values go to uniform registers, or are computed again.
    let mut needed = f64::min(5.0 + 1.5 * live, 10.7 + 0.7 * live);
    if divides_long(kernel) {
        needed += LONG_DIVISION;
    }
    let boldness = if kernel.program.attributes.max_threads.is_some() { BOLDNESS } else { 1.0 };
    let wished = needed + boldness * scheduling(trace);
    let count = if needed <= SQUEEZED_NEED && wished <= SQUEEZED_WISH {
        wished.min(FULL_OCCUPANCY)
    } else {
        wished.max(live + RESERVED)
    };
    (count.round() as u32).min(limit(kernel))
}

fn divides_long(kernel: &Kernel) -> bool {
    kernel.instructions().any(|instruction| {
        matches!(
            instruction.op,
            Op::Binary { op: BinaryOp::Div | BinaryOp::Rem, ty, right: Operand::Register(_), .. }
                if ty.bytes() == 8
        )
    })
}

/// The registers that go to starting loads early: more with the words that are loaded with no barrier
/// or rolled back edge in between, and with the length of the unrolled code.
fn scheduling(trace: &Trace) -> f64 {
    let (mut words, mut most, mut requests) = ([0; 2], [0; 2], 0);
    let mut loaded = FxHashSet::default();
    for event in &trace.events {
        match &event.kind {
            EventKind::Request(request) => {
                requests += 1;
                let is_load = request.operation == Operation::Load && request.space != Space::Local;
                if is_load && loaded.insert(request.address.term) {
                    let on_chip = usize::from(request.space != Space::Global);
                    words[on_chip] += request.width.div_ceil(4);
                    most[on_chip] = most[on_chip].max(words[on_chip]);
                }
            }
            EventKind::Barrier | EventKind::Loop(LoopEvent::Repeat { fused: false }) => {
                words = [0; 2];
                loaded.clear();
            }
            _ => {}
        }
    }
    let [global, on_chip] = most;
    0.65 * f64::from(global.min(12))
        + 0.5 * f64::from(on_chip.min(18))
        + 0.09 * f64::from(requests.min(274))
}

/// The most registers that the compiler may use: the block must fit, as often as the bounds ask.
fn limit(kernel: &Kernel) -> u32 {
    let attributes = &kernel.program.attributes;
    let threads = attributes.max_threads.unwrap_or(kernel.launch.threads().min(1024) as u32);
    let (target, least) = (kernel.target, attributes.min_blocks.unwrap_or(1).max(1));
    // HIP asks for wavefronts on each SIMD, which is as many blocks of one wavefront for each.
    let unit = if target.vendor() == Vendor::Amd { SIMDS * target.lanes() } else { threads };
    let budgets = [(threads, 1), (unit, least)]
        .map(|(threads, blocks)| target.register_budget(threads.max(1), blocks));
    budgets.into_iter().chain([attributes.max_registers]).flatten().fold(MOST_REGISTERS, u32::min)
}
