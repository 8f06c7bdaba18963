//! The steps that use memory, by threads and by asynchronous units.

use gpulint_ir::{AsyncUnit, BulkCopy, SharedMatrix};

use super::barriers::Moment;
use super::clock::{Clock, Epoch};
use super::cluster::{Cluster, Obstacle};
use super::facts::{Location, MissingEdge};
use super::shadow::{Access, Bytes, Conflict};
use super::signals::{block_of, in_block};
use super::steps::{Step, is_real};
use crate::facts::{AccessForm, Operation};
use crate::hazards::footprint::giving_lanes;
use crate::trace::{AsyncEvent, Request};
use crate::value::{Base, Value};

/// Tensor memory is shadowed above all shared memory, a byte for each column.
pub(super) const COLUMNS: i64 = 1 << 32;
/// The bytes of a row that lie together in any layout of a matrix operand.
const CORE_ROW: u32 = 16;

impl Cluster<'_> {
    pub fn own_access(&self, at: Moment, operation: Operation) -> Access {
        let now = self.warps[at.warp].clock.epoch(at.warp);
        Access {
            at,
            unit: None,
            operation,
            issue: now,
            end: now,
            barrier: None,
            finds_data: false,
            is_contested: false,
        }
    }

    /// Adds a piece of work to the warp's queue.
    fn queued_access(&mut self, at: Moment, unit: AsyncUnit, operation: Operation) -> Access {
        let issued = &mut self.queue(at.warp, unit).issued;
        issued.time += 1;
        Access { unit: Some(unit), end: *issued, ..self.own_access(at, operation) }
    }

    /// Whether an address lies in the variable that it was computed from.
    fn is_inside(&self, base: Base, address: i64) -> bool {
        let program = self.views[0].kernel.program;
        let fits = |(object, offset)| {
            let size = program.object(object).size.filter(|_| !program.object(object).is_dynamic);
            (base == Base::None || base == Base::Object(object))
                && size.is_none_or(|size| (offset as u64) < size)
        };
        (0..COLUMNS).contains(&address)
            && block_of(address) < self.views.len()
            && self.window.locate(address).is_some_and(fits)
    }

    pub fn request(&mut self, at: Moment, step: Step, request: &Request) {
        if !step.is_certain
            || !is_real(&request.address)
            || !request.is_modelled
            || request.is_volatile
        {
            return;
        }
        let access = match request.form {
            AccessForm::AsyncCopy => self.queued_access(at, AsyncUnit::Copy, request.operation),
            _ => self.own_access(at, request.operation),
        };
        let giving = u64::MAX >> u64::BITS.saturating_sub(giving_lanes(request)).min(63);
        let (mut bytes, mut last) = (Bytes::default(), None);
        for address in
            self.numbers(at, Step { lanes: step.lanes & giving, ..step }, &request.address)
        {
            if self.is_inside(request.address.base, address) {
                bytes.add(address, request.width);
                if last.replace(block_of(address)) != Some(block_of(address)) {
                    self.note_remote(access, address);
                }
            }
        }
        self.check(access, &bytes);
    }

    pub fn bulk_copy(
        &mut self,
        at: Moment,
        step: Step,
        copy: &BulkCopy<Value>,
        event: &AsyncEvent,
    ) -> Result<(), Obstacle> {
        // Each lane makes a copy of its own for each receiver: the lane, the receiver and its barrier.
        let mut copies = Vec::new();
        for lane in crate::value::mask::set_bits(step.lanes) {
            let lane = Step { lanes: 1 << lane, ..step };
            let [barrier, mask] =
                [copy.barrier, copy.multicast].map(|it| Some(self.first_number(at, lane, &it?)));
            let Some(barrier) = barrier else {
                copies.push((lane, None));
                continue;
            };
            for receiver in self.receivers(barrier, mask) {
                let holder =
                    if copy.is_paired { receiver & !1 | block_of(barrier) & 1 } else { receiver };
                self.reach(at, in_block(barrier, holder))?;
                copies.push((lane, Some((mask.map(|_| receiver), in_block(barrier, holder)))));
            }
        }
        if !copy.to.iter().chain(&copy.from).all(is_real) {
            self.unlocated.get_or_insert(at);
        }
        for (lane, signal) in copies {
            let mut access = self.queued_access(at, AsyncUnit::BulkCopy, Operation::Load);
            if let Some((_, barrier)) = signal {
                (access.end, access.barrier) =
                    (self.mbarriers[&barrier].completion(), Some(barrier));
                self.signal(at.warp, barrier, |barrier, clock| {
                    barrier.deliver(clock, event.bytes.map(i64::from))
                });
            }
            for side in event
                .sides
                .iter()
                .filter(|it| it.space == gpulint_ir::Space::Shared && is_real(&it.address))
            {
                let mut address = self.first_number(at, lane, &side.address);
                if let Some((Some(receiver), _)) = signal {
                    address = in_block(address, receiver);
                }
                if !step.is_certain || !self.is_inside(side.address.base, address) {
                    continue;
                }
                // What runs over its variable is reported as that.
                let fits = self.is_inside(side.address.base, address + i64::from(side.width) - 1);
                let (access, mut bytes) =
                    (Access { operation: side.operation, ..access }, Bytes::default());
                bytes.add(address, if fits { side.width } else { 1 });
                if signal.is_none() {
                    self.outliving.insert((block_of(address), access.end.agent), (access, address));
                }
                self.note_remote(access, address);
                self.check(access, &bytes);
            }
        }
        self.warps[at.warp].clock.tick(at.warp);
        Ok(())
    }

    /// Only the start of the first row of each group of eight is taken to be read, as no swizzle moves that.
    pub fn product(
        &mut self,
        at: Moment,
        step: Step,
        operands: &[SharedMatrix<Value>],
        column: Option<&Value>,
    ) {
        let unit =
            if column.is_some() { AsyncUnit::TensorProduct } else { AsyncUnit::GroupProduct };
        let access = self.queued_access(at, unit, Operation::Load);
        self.products.insert((at.warp, at.event), access.end);
        if !operands.iter().all(|it| is_real(&it.descriptor)) {
            self.unlocated.get_or_insert(at);
        }
        let (block, mut bytes) = (self.warps[at.warp].block, Bytes::default());
        for operand in operands.iter().filter(|it| step.is_certain && is_real(&it.descriptor)) {
            let descriptor = self.first_number(at, step, &operand.descriptor);
            let [start, stride] = [0, 32].map(|shift| (descriptor >> shift & 0x3fff) << 4);
            let rows =
                (0..i64::from(operand.groups)).map(|group| in_block(start + group * stride, block));
            rows.filter(|&row| self.is_inside(Base::None, row))
                .for_each(|row| bytes.add(row, CORE_ROW));
        }
        self.check(access, &bytes);
        if let Some(column) = column {
            self.check_columns(Access { operation: Operation::Store, ..access }, step, column, 1);
        }
    }

    pub fn use_columns(
        &mut self,
        at: Moment,
        step: Step,
        first: &Value,
        count: u32,
        is_store: bool,
    ) {
        // Warps have rows of their own, so they can only conflict with the tensor cores.
        let access =
            self.own_access(at, if is_store { Operation::Atomic } else { Operation::Load });
        self.check_columns(access, step, first, count);
    }

    fn check_columns(&mut self, access: Access, step: Step, first: &Value, count: u32) {
        if step.is_certain && is_real(first) {
            let (column, mut bytes) =
                (self.first_number(access.at, step, first) & 0xffff, Bytes::default());
            bytes.add(COLUMNS + in_block(column, self.warps[access.at.warp].block), count);
            self.check(access, &bytes);
        }
    }

    pub fn use_accumulator(&mut self, at: Moment, step: Step, product: usize) {
        let end = self.products.get(&(at.warp, product)).filter(|_| step.is_certain);
        if end.is_some_and(|&end| !self.warps[at.warp].clock.covers(end)) {
            let earlier = self.own_access(Moment { event: product, ..at }, Operation::Store);
            let earlier = Access { unit: Some(AsyncUnit::GroupProduct), ..earlier };
            self.report(
                Location::Accumulator,
                &earlier,
                Some(&self.own_access(at, Operation::Load)),
                MissingEdge::Wait(None),
            );
        }
    }

    /// Another block's memory exists only while that block runs.
    pub fn note_remote(&mut self, access: Access, address: i64) {
        let (owner, warp) = (block_of(address), &self.warps[access.at.warp]);
        if owner == warp.block {
            return;
        }
        let mut others = self.warps.iter().enumerate().filter(|other| other.1.block == owner);
        if !others.any(|(agent, _)| warp.clock.covers(Epoch { agent, time: 1 })) && !self.has_failed
        {
            self.has_failed = true;
            self.report_at(address, &access, None, MissingEdge::BlockStart);
        }
        self.outliving.insert((owner, access.end.agent), (access, address));
    }

    /// To be called once every warp has ended.
    pub fn check_ends(&mut self) {
        let mut ends = vec![Clock::default(); self.views.len()];
        self.warps.iter().for_each(|warp| ends[warp.block].join(&warp.clock));
        for ((block, _), (access, address)) in std::mem::take(&mut self.outliving) {
            if !ends[block].covers(access.end) {
                let is_own = block == self.warps[access.at.warp].block;
                self.report_at(
                    address,
                    &access,
                    None,
                    if is_own { MissingEdge::Wait(None) } else { MissingEdge::BlockEnd },
                );
            }
        }
    }

    fn check(&mut self, access: Access, bytes: &Bytes) {
        let clock = &self.warps[access.at.warp].clock;
        let verdict = self.shadow.access(access, bytes, clock, self.warps.len());
        let is_between_threads =
            |it: &Conflict| it.earlier.unit.is_none() && it.later.unit.is_none();
        if let Some(conflict) =
            verdict.unordered.filter(|it| it.address < COLUMNS || !is_between_threads(it))
        {
            let Conflict { earlier, later, .. } = conflict;
            let writes = |access: &Access| access.operation != Operation::Load;
            let awaited = |access: &Access| {
                MissingEdge::Wait(access.barrier.and_then(|it| self.shared_byte(it)))
            };
            let is_refill = writes(&earlier) && later.unit.is_some() && writes(&later);
            if later.unit.is_some() && writes(&later) && !writes(&earlier) && !earlier.finds_data {
                // The read came so early that nothing was there yet.
                self.fail(
                    &Conflict { earlier: later, later: earlier, ..conflict },
                    awaited(&later),
                );
            } else if earlier.unit.is_some()
                && !is_refill
                && (writes(&earlier) || clock.covers(earlier.issue))
            {
                self.fail(&conflict, awaited(&earlier));
            } else {
                self.fail(&conflict, MissingEdge::Barrier);
            }
        } else if let Some(conflict) = verdict.unfenced.filter(|it| it.address < COLUMNS) {
            let missing = MissingEdge::ProxyFence(self.next_synchronisation(conflict.earlier.at));
            self.report_at(conflict.address, &conflict.earlier, Some(&conflict.later), missing);
        }
    }
}
