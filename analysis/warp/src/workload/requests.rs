//! Prices the requests that the compiler leaves, and adds them up for each access.

use gpulint_hardware::{self as hardware, Cost, LINE_BYTES, Target};
use gpulint_ir::{AtomicOp, Space};
use rustc_hash::FxHashMap;

use super::operations::Places;
use super::select::{Issued, Selected};
use super::weights::Weights;
use super::{AccessWork, Activity, Service};
use crate::facts::Operation;
use crate::kernel::Kernel;
use crate::trace::{Request, Trace};
use crate::value::Base;
use crate::value::lanes::Vectors;
use crate::value::mask::{MaskId, set_bits};

/// The warps of a block that are priced, and stand for the rest.
const WARPS_PRICED: usize = 3;
/// The cycles of one pass in a floating-point atomic on shared memory, which is a loop of
/// compare-and-swap, and of one address in constant memory.
pub const SHARED_FLOAT_ATOMIC_PASSES: f64 = 3.4;
pub const CONSTANT_ADDRESS_PASSES: f64 = 2.0;

#[derive(Default)]
pub(super) struct Requests {
    pub accesses: Vec<AccessWork>,
    /// For each of [`Selected::requests`], its index in `accesses`.
    pub access_of: Vec<usize>,
    /// For each access, the event and the request of each time that it ran.
    pub executions: Vec<Vec<(usize, Request, u32)>>,
    /// For the accesses that are bulk copies, what one thread moves.
    pub bulk_bytes: FxHashMap<usize, u32>,
}

/// The mean over the warps of one request.
#[derive(Clone, Copy, Default)]
struct Priced {
    actual: Service,
    ideal: Service,
    repeats: f64,
}

pub(super) fn gather(
    kernel: &Kernel,
    trace: &mut Trace,
    weights: &Weights,
    code: &Selected,
    places: &mut Places,
) -> Requests {
    let mut all = Requests::default();
    let (mut numbers, mut prices) = (FxHashMap::default(), FxHashMap::default());
    for &Issued { node, mut request, pieces } in &code.requests {
        let node = &code.nodes[node as usize];
        let (at, mask) = (trace.events[node.event].at, trace.events[node.event].mask);
        request.address.lanes = trace.vectors.force(request.address.lanes);
        let Request { space, operation, width, address, .. } = request;
        let number =
            *numbers.entry((at, space, operation, address.base)).or_insert(all.accesses.len());
        if number == all.accesses.len() {
            let object = if let Base::Object(id) = address.base { Some(id) } else { None };
            let size = object
                .and_then(|id| kernel.program.object(id).size)
                .filter(|_| space == Space::Local);
            all.accesses.push(AccessWork {
                place: places.get(trace, at),
                space,
                operation,
                object,
                width,
                requests: 0.0,
                actual: Service::default(),
                ideal: Service::default(),
                serial_updates: 0.0,
                local_bytes: size.unwrap_or(0) as f64 * trace.vectors.threads as f64,
                activity: Activity {
                    lanes: 0.0,
                    split_by: node.split_by.map(|at| places.get(trace, at)),
                },
            });
            all.executions.push(Vec::new());
        }
        let offset = address.lanes.offset.rem_euclid(LINE_BYTES.into());
        let key = (number, address.lanes.vector, offset, mask, width);
        let priced = *prices
            .entry(key)
            .or_insert_with(|| price(&mut trace.vectors, kernel.target, &request, mask));
        let (access, times) = (&mut all.accesses[number], node.times * f64::from(pieces));
        let requests = times * weights.warps(mask);
        access.requests += requests;
        access.actual.add(priced.actual.scaled(requests));
        access.ideal.add(priced.ideal.scaled(requests));
        access.serial_updates += priced.repeats * requests;
        access.activity.lanes +=
            times * weights.threads(trace, node.event) / trace.vectors.warp_size as f64;
        all.access_of.push(number);
        all.executions[number].push((node.event, request, pieces));
    }
    all.accesses
        .iter_mut()
        .for_each(|access| access.activity.lanes /= access.requests.max(f64::MIN_POSITIVE));
    all
}

/// Whether the compiler reduces within a warp the updates that all its lanes make to one address.
pub fn is_combined(target: Target, op: AtomicOp, is_float: bool, is_constant: bool) -> bool {
    let can_reduce = target.compute_capability().is_none_or(|capability| capability >= 80);
    match op {
        AtomicOp::CompareAndSwap => false,
        AtomicOp::Add | AtomicOp::MinMax => !is_float && (can_reduce || is_constant),
        AtomicOp::Bitwise | AtomicOp::Exchange => true,
    }
}

fn price(vectors: &mut Vectors, target: Target, request: &Request, mask: MaskId) -> Priced {
    let (values, offset) = vectors.numbers(request.address.lanes);
    let (size, width) = (vectors.warp_size, i64::from(request.width));
    let warps: Vec<_> = vectors.masks[mask].warps(size).collect();
    let sample = warps.iter().step_by(warps.len().div_ceil(WARPS_PRICED).max(1));
    let (share, mut priced) = (1.0 / sample.len() as f64, Priced::default());
    for &(warp, active) in sample {
        let mut addresses = [0; 64];
        for lane in set_bits(active) {
            let address = values[warp * size + lane].wrapping_add(offset);
            addresses[lane] = match request.space {
                // The threads' copies of an element lie side by side.
                Space::Local => (address / width)
                    .wrapping_mul(size as i64)
                    .wrapping_add(lane as i64)
                    .wrapping_mul(width),
                _ if request.address.origin.is_data() => {
                    address.wrapping_sub(address.rem_euclid(width))
                }
                _ => address,
            };
        }
        let one = hardware::Request { addresses: &addresses[..size], active, width: request.width };
        let repeats = match request.atomic {
            Some(op)
                if request.address.lanes.uniform().is_some()
                    && is_combined(target, op, request.ty.is_float(), false) =>
            {
                1
            }
            Some(_) => one.most_repeats(),
            None => 0,
        };
        let (passes, cycles) = match request.space {
            Space::Shared if request.matrices > 0 => {
                (target.matrix_cost(&one, request.matrices), 1.0)
            }
            Space::Shared => {
                let passes = target.shared_cost(&one, request.operation == Operation::Load);
                let is_loop = request.atomic.is_some() && request.ty.is_float();
                (
                    Cost { cost: passes.cost.max(repeats), ..passes },
                    if is_loop { SHARED_FLOAT_ATOMIC_PASSES } else { 1.0 },
                )
            }
            Space::Constant => (target.constant_cost(&one), CONSTANT_ADDRESS_PASSES),
            Space::Global | Space::Local => (target.cache_cost(&one), 1.0),
        };
        let is_cached = matches!(request.space, Space::Global | Space::Local);
        let [sectors, lines] =
            if is_cached { [target.global_cost(&one), one.lines()] } else { [Cost::default(); 2] };
        let service = |part: fn(Cost) -> u32| Service {
            passes: f64::from(part(passes)) * cycles,
            sectors: f64::from(part(sectors) * target.sector_bytes()) / super::SECTOR_BYTES,
            lines: part(lines).into(),
        };
        priced.actual.add(service(|cost| cost.cost).scaled(share));
        priced.ideal.add(service(|cost| cost.ideal).scaled(share));
        priced.repeats += f64::from(repeats) * share;
    }
    priced
}
