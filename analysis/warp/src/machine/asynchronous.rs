//! Runs the instructions of pipelines.
//!
//! No value depends on the order of warps, since shared memory is data. So a wait succeeds at once, and
//! the replay finds out later whether it could have. A run for the replay differs in three ways: it makes
//! every trip of a loop that synchronises, shared memory has real addresses, and stand-ins decide all branches.

use gpulint_hardware::cluster_blocks;
use gpulint_ir::{
    Async, BinaryOp, BulkCopy, CopyExtent, ObjectId, Op, Operand, Program, Register, Space, Sync,
    Type,
};
use rustc_hash::FxHashMap;

use super::control::Activation;
use super::requests::new_request;
use super::side::Side;
use super::{Machine, State};
use crate::facts::{AccessForm, Operation};
use crate::trace::{AsyncEvent, At, BULK_ALIGNMENT, EventKind, Request};
use crate::value::lanes::Lanes;
use crate::value::mask::MaskId;
use crate::value::term::TermId;
use crate::value::{Base, Origin, Uniformity, Value};
use crate::window::{OFFSET_BITS, RANK_SHIFT, SharedWindow};

/// What the shared address of a tensor copy must be a multiple of.
const TENSOR_ALIGNMENT: u32 = 128;

/// What a run for the replay keeps.
pub(super) struct Replayed {
    window: SharedWindow,
    rank: u32,
    /// The steps for which a loop nest is followed.
    pub nest_steps: usize,
    pub synchronisations: usize,
    /// The waits that have failed since the last synchronisation.
    attempts: Vec<(At, Lanes, MaskId)>,
    /// The results of each `wgmma` that nothing has used yet, with its event.
    accumulators: FxHashMap<TermId, usize>,
    /// The addresses at which `tcgen05.alloc` has left a column, and the next free column.
    slots: FxHashMap<i64, i64>,
    columns: i64,
}

impl Replayed {
    pub fn new(program: &Program, launch: &crate::Launch, rank: u32) -> Self {
        let blocks = launch.cluster_of(program).map_or(1, cluster_blocks) as usize;
        Self {
            nest_steps: super::policy::REPLAY_NEST_STEPS / blocks.div_ceil(2),
            window: SharedWindow::of(program),
            rank,
            synchronisations: 0,
            attempts: Vec::new(),
            accumulators: FxHashMap::default(),
            slots: FxHashMap::default(),
            columns: 0,
        }
    }

    pub fn address_of(&self, object: ObjectId) -> Option<i64> {
        Some(self.window.start_of(object)? | i64::from(self.rank) << RANK_SHIFT)
    }
}

/// Whether the replay, to which a warp is one agent, has to see it.
pub(crate) fn orders_warps(sync: Sync) -> bool {
    !matches!(sync, Sync::Warp { .. } | Sync::Fence)
}

impl<'a, S: Side> Machine<'a, S> {
    pub(super) fn execute_async(
        &mut self,
        activation: &mut Activation<'a>,
        to: Option<Register>,
        op: &Async<Operand>,
        state: &mut State,
    ) {
        let op = op.map(|&operand| self.read_any(activation, operand));
        let mut event =
            AsyncEvent { op, bytes: None, sides: Vec::new(), is_peek: false, is_polled: false };

        let mut result = None;
        match &event.op {
            // A first try fails. A loop then tries again, and code that only looks does not.
            Async::Mbarrier { op, address, .. } if op.is_wait() => {
                if let Some(Replayed { attempts, .. }) = &mut self.replay {
                    let attempt = (self.at, address.lanes, state.mask);
                    event.is_peek = !attempts.contains(&attempt);
                    event.is_polled = attempts.last() != Some(&attempt);
                    attempts.push(attempt);
                }
                result = Some(self.int((!event.is_peek).into()));
            }
            &Async::MapAddress { address, rank } => result = Some(self.mapped(address, rank)),
            Async::Copy(copy) => (event.bytes, event.sides) = self.describe_copy(copy, state),
            Async::GroupProduct { accumulators, .. } if let Some(replay) = &mut self.replay => {
                replay
                    .accumulators
                    .extend(accumulators.iter().map(|it| (it.term, self.trace.events.len())));
            }
            Async::AllocateColumns { slot, count } if let Some(replay) = &mut self.replay => {
                replay.slots.insert(slot.lanes.offset, replay.columns);
                replay.columns = replay.columns.saturating_add(count.lanes.offset);
            }
            _ => {}
        }
        if let Some(replay) = self.replay.as_mut().filter(|_| !event.is_peek) {
            replay.synchronisations += 1;
            replay.attempts.clear();
        }
        self.record(state, EventKind::Async(Box::new(event)));
        match to.zip(result) {
            Some((to, result)) => self.assign(activation, to, result),
            None => self.assign_unknown(activation, to.as_slice(), Uniformity::Lane),
        }
    }

    /// Outside the replay there is one block, whose own address stands for the other's.
    fn mapped(&mut self, address: Value, rank: Value) -> Value {
        if self.replay.is_none() {
            return address.resting_on(Origin::GUESSED);
        }
        let [bits, shift] = [OFFSET_BITS, RANK_SHIFT.into()].map(|number| self.int(number));
        let offset = self.binary(BinaryOp::And, Type::I64, false, address, bits);
        let start = self.binary(BinaryOp::Shl, Type::I64, false, rank, shift);
        self.binary(BinaryOp::Or, Type::I64, false, offset, start)
    }

    /// The bytes of a copy, and its sides.
    fn describe_copy(
        &mut self,
        copy: &BulkCopy<Value>,
        state: &mut State,
    ) -> (Option<u32>, Vec<Request>) {
        let (size, global, align) = match copy.extent {
            CopyExtent::Bytes { bytes, global } => (bytes, global, BULK_ALIGNMENT),
            CopyExtent::Box { map, ref coordinates } => {
                let global = self.counts.then(|| self.box_address(map, coordinates));
                // This is how the prelude encodes a map.
                let (units, unit) =
                    (self.load(map, Type::I16, state), self.int(BULK_ALIGNMENT.into()));
                (
                    self.binary(BinaryOp::Mul, Type::I32, false, units, unit),
                    global,
                    TENSOR_ALIGNMENT,
                )
            }
        };
        let (least, most) = self.trace.vectors.range_in(size.lanes, state.mask);
        let is_exact =
            size.origin.is_exact() && least == most && (1..=OFFSET_BITS).contains(&least);
        let bytes = is_exact.then_some(least as u32);
        let width = bytes.unwrap_or(BULK_ALIGNMENT);
        let global_operation = if copy.to.is_some() { Operation::Load } else { Operation::Store };
        let sides = [
            (Space::Shared, Operation::Load, copy.from),
            (
                Space::Shared,
                if copy.reduces { Operation::Atomic } else { Operation::Store },
                copy.to,
            ),
            (Space::Global, global_operation, global),
        ];
        let request = |(space, operation, address)| {
            Some(Request {
                align,
                ..new_request(space, operation, AccessForm::AsyncCopy, address?, width)
            })
        };
        (bytes, sides.into_iter().filter_map(request).collect())
    }

    /// For totals it only matters which boxes are the same, so each gets a place of its own in a made-up array.
    fn box_address(&mut self, map: Value, coordinates: &[Value]) -> Value {
        const SCALES: [i64; 5] = [1 << 14, 1 << 28, 1 << 42, 3 << 46, 1 << 51];
        let mut address =
            self.unnamed_field(map.base, "a tensor map", !map.lanes.offset, Type::Pointer);
        for (&coordinate, scale) in coordinates.iter().zip(SCALES) {
            address = self.index(address, coordinate, Type::I32, true, scale);
        }
        address
    }

    pub(super) fn synchronisations(&self) -> usize {
        self.replay.as_ref().map_or(0, |replay| replay.synchronisations)
    }

    /// What `tcgen05.alloc` wrote at an address.
    pub(super) fn allocated_column(&mut self, address: &Value) -> Option<Value> {
        let slots = &self.replay.as_ref()?.slots;
        let is_shared = matches!(address.base, Base::Object(_))
            && self.space_of(address.base) == Some(Space::Shared);
        let column = *slots
            .get(&address.lanes.uniform().filter(|_| is_shared && address.origin.is_exact())?)?;
        Some(self.int(column))
    }

    /// Moves, variables and further products leave an accumulator in its register.
    pub(super) fn note_accumulator_use(
        &mut self,
        activation: &Activation<'a>,
        op: &Op,
        state: &State,
    ) {
        if self.replay.as_ref().is_none_or(|replay| replay.accumulators.is_empty()) {
            return;
        }
        let is_elsewhere =
            |address: &Operand| self.space_of(activation.peek(*address).base) != Some(Space::Local);
        let reads = match op {
            Op::Store { access, .. } => is_elsewhere(&access.address),
            Op::Compute { class, .. } => *class != gpulint_ir::ComputeClass::TensorCore,
            _ => matches!(
                op,
                Op::Unary { .. }
                    | Op::Binary { .. }
                    | Op::Convert { .. }
                    | Op::Atomic { .. }
                    | Op::Warp { .. }
            ),
        };
        let mut terms = smallvec::SmallVec::<[TermId; 4]>::new();
        match op {
            Op::Copy { to, from, bytes }
                if is_elsewhere(&to.address) && !is_elsewhere(&from.address) =>
            {
                let cells = self.cells_at(&activation.peek(from.address), *bytes as i64, state).0;
                terms.extend(cells.iter().map(|cell| cell.value.term));
            }
            _ if reads => op.for_each_input(|operand| terms.push(activation.peek(*operand).term)),
            _ => {}
        }
        let product =
            terms.iter().filter_map(|term| self.replay.as_mut()?.accumulators.remove(term)).max();
        if let Some(product) = product {
            self.record(state, EventKind::UsesAccumulator(product));
        }
    }
}
