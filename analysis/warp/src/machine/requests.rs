//! Memory instructions, and the requests that they put in the trace.

use crate::trace::Event;
use crate::trace::{FragmentUse, FragmentUseKind};
use crate::value::term::Term;
use crate::value::term::TermId;
use gpulint_ir::{Access, BinaryOp, Fragment, FragmentRole, Op, Operand, Space, Type};

use super::control::Activation;
use super::{Machine, Side, State};
use crate::facts::{AccessForm, Operation};
use crate::trace::{EventKind, Request, WIDEST_ACCESS};
use crate::value::mask::MaskId;
use crate::value::store::Rest;
use crate::value::{Base, Uniformity, Value};

/// A larger aggregate is priced by its first pieces.
const MOST_PIECES: usize = 32;
/// A smaller variable is one vector, and a larger one does not fit in registers.
const FRAGMENT_BYTES: std::ops::RangeInclusive<u64> = 32..=1024;

impl<'a, S: Side> Machine<'a, S> {
    pub(super) fn execute_access(
        &mut self,
        activation: &mut Activation<'a>,
        op: &'a Op,
        state: &mut State,
    ) {
        match op {
            Op::Load { to, access } => {
                let address = self.read(activation, access.address, Type::Pointer);
                let bytes = access.ty.bytes();
                let is_local = S::MEASURES && self.space_of(address.base) == Some(Space::Local);
                let is_dead = |used: &[bool]| to.iter().all(|to| !used[to.index()]);
                let is_dropped = self.replay.is_some()
                    && self.routines.used_registers(activation.id).is_some_and(is_dead);
                let event = self.trace.events.len();
                if self.needs_request(&address) && !is_dropped {
                    let width = bytes * to.len() as u32;
                    self.request(state, self.describe(access, address, Operation::Load, width));
                }
                for (index, &register) in to.iter().enumerate() {
                    let element = self.offset(address, index as i64 * i64::from(bytes));
                    let value = self.load(element, access.ty, state);
                    if to.len() == 1 {
                        self.note_result(event, value);
                    }
                    self.note_fragment_use(&element, bytes.into(), |_| FragmentUseKind::Read);
                    if is_local {
                        // The variable is in registers already, so this copy needs no other.
                        self.set(activation, register, value);
                    } else {
                        self.assign(activation, register, value);
                    }
                }
            }
            Op::Store { values, access } => {
                let address = self.read(activation, access.address, Type::Pointer);
                let bytes = access.ty.bytes();
                let mut only = None;
                for (index, &operand) in values.iter().enumerate() {
                    let value = self.read(activation, operand, access.ty);
                    let element = self.offset(address, index as i64 * i64::from(bytes));
                    self.store(element, access.ty, value, state);
                    self.note_fragment_use(&element, bytes.into(), |this| this.write_of([&value]));
                    only = (values.len() == 1).then_some(value);
                }
                if self.needs_request(&address) {
                    let width = bytes * values.len() as u32;
                    let request = self.describe(access, address, Operation::Store, width);
                    self.request(state, Request { value: only, ..request });
                }
            }
            Op::Atomic { to, op, value, access } => {
                let address = self.read(activation, access.address, Type::Pointer);
                let value = Some(self.read(activation, *value, access.ty));
                // An atomic on a vector is as wide as it must be aligned.
                let width = access.ty.bytes().max(access.align);
                let request = self.describe(access, address, Operation::Atomic, width);
                let event = self.trace.events.len();
                self.request(state, Request { value, atomic: Some(*op), ..request });
                self.clobber(&address, state);
                self.assign_unknown(activation, to.as_slice(), Uniformity::Lane);
                if let Some(to) = to {
                    self.note_result(event, activation.registers[to.index()]);
                }
            }
            Op::Copy { to, from, bytes } => {
                let [target, source] =
                    [to, from].map(|access| self.read(activation, access.address, Type::Pointer));
                let read = match to.address {
                    Operand::Object(id) if S::MEASURES => activation.routine.read_bytes(id),
                    _ => None,
                };
                let read = read.filter(|read| read.end <= *bytes).unwrap_or(0..*bytes);
                let first = self.offset(source, read.start as i64);
                self.request_pieces(state, from, first, Operation::Load, read.end - read.start);
                self.request_pieces(state, to, target, Operation::Store, *bytes);
                let (mut cells, gaps) = self.cells_at(&source, *bytes as i64, state);
                // Compilers build a local that is returned in its caller's object, so its pointers to itself stay good.
                let function = activation.routine.function;
                if let (Operand::Register(result), Operand::Object(local)) =
                    (to.address, from.address)
                    && result.index() < function.parameters.len()
                    && function.locals.contains(&local)
                {
                    for cell in cells.iter_mut().filter(|cell| {
                        cell.value.base == source.base && cell.value.origin.is_exact()
                    }) {
                        cell.value = self.offset(target, cell.value.lanes.offset);
                    }
                }
                self.steps += cells.len() / 4;
                self.note_fragment_use(&source, *bytes, |_| FragmentUseKind::Read);
                self.note_fragment_use(&target, *bytes, |this| {
                    this.write_of(cells.iter().map(|cell| &cell.value))
                });
                self.fill(&target, *bytes as i64, &cells, gaps, state);
            }
            Op::Zero { to, bytes } => {
                let target = self.read(activation, to.address, Type::Pointer);
                self.request_pieces(state, to, target, Operation::Store, *bytes);
                self.fill(&target, *bytes as i64, &[], Rest::Zero, state);
            }
            &Op::AsyncCopy { to, from, bytes, source_bytes, bypasses_l1 } => {
                // Pricing takes time for each word, and no thread copies more at once.
                const MOST_BYTES: u32 = 4096;
                let [to, from] = [to, from].map(|side| self.read(activation, side, Type::Pointer));
                let copy = |space, operation, address| Request {
                    bypasses_l1,
                    ..new_request(
                        space,
                        operation,
                        AccessForm::AsyncCopy,
                        address,
                        bytes.min(MOST_BYTES),
                    )
                };
                // A thread whose source size is 0 reads nothing, and still stores zeros.
                let size = self.read(activation, source_bytes, Type::I32);
                let is_decided = size.origin.is_exact()
                    || !size.origin.is_data() && self.trace.terms.node(size.term).is_per_thread;
                let all = state.mask;
                let readers =
                    if is_decided { self.trace.vectors.split(all, size.lanes).0 } else { all };
                if readers != MaskId::EMPTY {
                    state.mask = readers;
                    self.request(state, copy(Space::Global, Operation::Load, from));
                    state.mask = all;
                }
                self.request(state, copy(Space::Shared, Operation::Store, to));
            }
            &Op::Matrix { ref to, address, matrices, is_store } => {
                let address = self.read(activation, address, Type::Pointer);
                let request = new_request(
                    Space::Shared,
                    operation(is_store),
                    AccessForm::Matrix,
                    address,
                    WIDEST_ACCESS,
                );
                self.request(state, Request { matrices, ..request });
                for &register in to {
                    let ty = activation.routine.function.type_of(register);
                    let key = self.key(Uniformity::Lane);
                    let value =
                        S::data(self, ty, Uniformity::Lane, key, Term::Loaded(address.term));
                    self.assign(activation, register, value);
                }
            }
            Op::Fragment(fragment) => {
                self.request_fragment(activation, fragment, state);
                self.assign_unknown(activation, &fragment.to, Uniformity::Lane);
            }
            _ => unreachable!("{op:?} does not access memory"),
        }
    }

    #[inline]
    fn note_result(&mut self, event: usize, value: Value) {
        if let Some(Event { kind: EventKind::Request(request), .. }) =
            self.trace.events.get_mut(event)
        {
            request.result = value.term;
        }
    }

    #[inline]
    fn note_fragment_use(
        &mut self,
        address: &Value,
        bytes: u64,
        kind: impl FnOnce(&Self) -> FragmentUseKind,
    ) {
        if self.follows_fragments
            && let Base::Object(object) = address.base
            && self.space_of(address.base) == Some(Space::Local)
            && let Some(size) =
                self.program.object(object).size.filter(|size| FRAGMENT_BYTES.contains(size))
        {
            let start = address.lanes.uniform().filter(|_| address.origin.is_exact());
            let (start, end) = start
                .map_or((0, size), |start| (start as u64, (start as u64).saturating_add(bytes)));
            let words = (start.min(size) / 4) as usize..end.min(size).div_ceil(4) as usize;
            let (kind, event) = (kind(self), self.trace.events.len());
            self.trace.fragment_uses.push(FragmentUse { object, words, kind, event });
        }
    }

    fn write_of<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> FragmentUseKind {
        match values
            .into_iter()
            .all(|value| matches!(self.trace.terms[value.term], Term::Loaded(_)))
        {
            true => FragmentUseKind::Fill,
            false => FragmentUseKind::Write,
        }
    }

    fn describe(
        &self,
        access: &Access,
        address: Value,
        operation: Operation,
        width: u32,
    ) -> Request {
        let space = self.space_at(access.space, &address);
        let is_placed = access.space.is_some() || address.base != Base::None;
        let plain = new_request(space, operation, AccessForm::Plain, address, width);
        Request {
            ty: access.ty,
            align: access.align,
            is_volatile: access.is_volatile,
            is_modelled: is_placed,
            ..plain
        }
    }

    /// A struct argument is local even to an instruction that names another space.
    fn space_at(&self, named: Option<Space>, address: &Value) -> Space {
        let pointed = self.space_of(address.base);
        pointed
            .filter(|&space| space == Space::Local)
            .or(named)
            .or(pointed)
            .unwrap_or(Space::Global)
    }

    /// A local element that the compiler can name is a register, unless it is out of bounds.
    #[inline]
    fn needs_request(&self, address: &Value) -> bool {
        S::MEASURES
            && match address.base {
                Base::Object(id) if self.program.object(id).space == Space::Local => {
                    let end = self.program.object(id).size.map_or(i64::MAX, |size| size as i64);
                    !self.is_constant(address)
                        || address.origin.rolled
                        || !(0..end).contains(&{ address.lanes.offset })
                }
                base => !matches!(base, Base::Argument(_)),
            }
    }

    fn request(&mut self, state: &State, request: Request) {
        let is_unplaced_local =
            request.space == Space::Local && !matches!(request.address.base, Base::Object(_));
        if self.needs_request(&request.address) && !is_unplaced_local {
            self.record(state, EventKind::Request(request));
        }
    }

    /// The compiler moves an aggregate in the widest pieces that its alignment allows.
    fn request_pieces(
        &mut self,
        state: &State,
        access: &Access,
        address: Value,
        operation: Operation,
        bytes: u64,
    ) {
        let most =
            if self.space_at(access.space, &address) == Space::Local { 1 } else { MOST_PIECES };
        let mut offset = 0;
        for _ in 0..most {
            let Some(fits) = (bytes - offset).checked_ilog2().filter(|_| S::MEASURES) else {
                break;
            };
            let width = access.align.clamp(1, WIDEST_ACCESS).min(1 << fits.min(4));
            let piece = self.offset(address, offset as i64);
            self.request(
                state,
                Request { ty: Type::I32, ..self.describe(access, piece, operation, width) },
            );
            offset += u64::from(width);
        }
    }

    /// The first request of a `wmma` tile; the others have the same pattern. Lanes take a tile's rows as
    /// `mma` does, four lanes to a row, except that 16-bit operands leave shared memory by `ldmatrix`.
    fn request_fragment(
        &mut self,
        activation: &Activation<'a>,
        fragment: &Fragment,
        state: &State,
    ) {
        let start = self.read(activation, fragment.address, Type::Pointer);
        let stride = self.read(activation, fragment.stride, Type::I32);
        let row_major =
            self.read(activation, fragment.row_major, Type::I32).exact().map(|flag| flag != 0);
        let space = self.space_at(fragment.space, &start);
        let element = fragment.element_bytes;
        let is_operand = fragment.role != FragmentRole::Accumulator;
        /// A lane's row, and its place in the row in units of the width.
        type Pattern = fn(i64) -> (i64, i64);
        let (width, matrices, pattern): (u32, u32, Pattern) = match (is_operand, row_major) {
            (true, _) if space == Space::Shared => {
                (WIDEST_ACCESS, 4, |lane| (lane % 16, lane / 16))
            }
            (false, Some(false)) => (element, 0, |lane| (lane % 4 * 2, lane / 4)),
            _ => (2 * element, 0, |lane| (lane / 4, lane % 4)),
        };
        let rows = self.trace.vectors.tabulate(|thread| pattern(thread as i64 % 32).0);
        let columns = self.trace.vectors.tabulate(|thread| pattern(thread as i64 % 32).1);
        let (rows, columns) = (self.per_thread(rows, &[]), self.per_thread(columns, &[]));
        let elements = self.binary(BinaryOp::Mul, Type::I32, true, rows, stride);
        let row_start = self.index(start, elements, Type::I32, true, element.into());
        let address = self.index(row_start, columns, Type::I32, true, width.into());
        let is_modelled = self.side.models_fragments()
            && fragment.shape[..2] == [16, 16]
            && if is_operand { element == 2 } else { row_major.is_some() };
        let request =
            new_request(space, operation(fragment.is_store), AccessForm::Fragment, address, width);
        self.request(state, Request { matrices, is_modelled, ..request });
    }
}

fn operation(is_store: bool) -> Operation {
    if is_store { Operation::Store } else { Operation::Load }
}

pub(super) fn new_request(
    space: Space,
    operation: Operation,
    form: AccessForm,
    address: Value,
    width: u32,
) -> Request {
    Request {
        space,
        operation,
        form,
        address,
        width: width.max(1),
        ty: Type::I32,
        align: width,
        is_volatile: false,
        value: None,
        result: TermId::UNDEFINED,
        atomic: None,
        matrices: 0,
        is_modelled: true,
        bypasses_l1: false,
    }
}
