//! Shuffles and votes between the lanes of a warp.

use gpulint_ir::{Integer, Operand, Register, ShuffleMode, Type, WarpOp};

use super::control::Activation;
use super::{Machine, Side, State};
use crate::trace::EventKind;
use crate::value::term::Term;
use crate::value::{Uniformity, Value};

impl<'a, S: Side> Machine<'a, S> {
    pub(super) fn exchange(
        &mut self,
        activation: &mut Activation<'a>,
        to: Option<Register>,
        op: WarpOp,
        mask: Option<Operand>,
        value: Operand,
        state: &State,
    ) {
        let mask = mask.map(|mask| self.read_any(activation, mask));
        let (lane, width) = match op {
            WarpOp::Shuffle { lane, width, .. } => (Some(lane), width),
            _ => (None, None),
        };
        let [lane, width] =
            [lane, width].map(|operand| Some(self.read(activation, operand?, Type::I32)));
        let ty = to.map_or(Type::I32, |to| activation.routine.function.type_of(to));
        let result = match op {
            WarpOp::Shuffle { mode, .. } => {
                let value = self.read(activation, value, ty);
                self.shuffle(mode, value, lane.unwrap_or_default(), width, ty)
            }
            WarpOp::Ballot | WarpOp::Any | WarpOp::All | WarpOp::ActiveMask => {
                let condition = if op == WarpOp::ActiveMask {
                    self.int(1)
                } else {
                    self.read_any(activation, value)
                };
                self.vote(op, condition, ty, state)
            }
            WarpOp::Reduce => self.fresh_unknown(ty, Uniformity::Warp),
            WarpOp::Match => self.fresh_unknown(ty, Uniformity::Lane),
        };
        self.record(state, EventKind::Exchange { op, mask, width, lane, result: result.term });
        if let Some(to) = to {
            self.assign(activation, to, result);
        }
    }

    fn shuffle(
        &mut self,
        mode: ShuffleMode,
        value: Value,
        lane: Value,
        width: Option<Value>,
        ty: Type,
    ) -> Value {
        let warp_size = self.trace.vectors.warp_size as i64;
        let width = width
            .map_or(Some(warp_size), |width| width.exact())
            .filter(|width| (1..=warp_size).contains(width));
        if self.variation(&[value]) <= Uniformity::Warp {
            return value;
        }
        let is_broadcast = mode == ShuffleMode::Index
            && width == Some(warp_size)
            && self.variation(&[lane]) <= Uniformity::Warp;
        let Some(width) = width.filter(|_| !value.origin.is_data() && !lane.origin.is_data())
        else {
            let unknown = self
                .fresh_unknown(ty, if is_broadcast { Uniformity::Warp } else { Uniformity::Lane });
            return Value { base: value.base, term: self.term(Term::Bits(value.term)), ..unknown };
        };
        let (values, value_offset) = self.trace.vectors.numbers(value.lanes);
        let (lanes, lane_offset) = self.trace.vectors.numbers(lane.lanes);
        let shuffled = self.trace.vectors.tabulate(|thread| {
            let source = shuffle_source(
                mode,
                thread,
                lanes[thread].wrapping_add(lane_offset),
                width,
                warp_size,
            );
            values.get(source).unwrap_or(&values[thread]).wrapping_add(value_offset)
        });
        Value { base: value.base, ..self.per_thread(shuffled, &[value, lane]) }
    }

    fn vote(&mut self, op: WarpOp, condition: Value, ty: Type, state: &State) -> Value {
        let path = self.trace.path(state.path).all;
        if condition.origin.is_data() || path.data == Uniformity::Lane {
            return self.fresh_unknown(ty, Uniformity::Warp);
        }
        let vectors = &mut self.trace.vectors;
        let (yes, no) = vectors.split(state.mask, condition.lanes);
        let (yes, no, warp_size) = (vectors.masks[yes], vectors.masks[no], vectors.warp_size);
        let lanes = vectors.tabulate(|thread| match op {
            WarpOp::Any => (yes.warp(thread / warp_size, warp_size) != 0).into(),
            WarpOp::All => (no.warp(thread / warp_size, warp_size) == 0).into(),
            _ => Integer::exact(ty, true).wrap(yes.warp(thread / warp_size, warp_size) as i64),
        });
        let mut result = self.per_thread(lanes, &[condition]);
        result.origin.assumed |= path.assumed;
        result
    }
}

/// The thread whose value a shuffle gives to `thread`, whose lane or distance is `operand`.
pub(crate) fn shuffle_source(
    mode: ShuffleMode,
    thread: usize,
    operand: i64,
    width: i64,
    warp_size: i64,
) -> usize {
    let (own, lane) = (thread as i64 % width, thread as i64 % warp_size);
    let source = match mode {
        ShuffleMode::Index => operand.rem_euclid(width),
        ShuffleMode::Up => own.wrapping_sub(operand),
        ShuffleMode::Down => own.wrapping_add(operand),
        ShuffleMode::Xor => (lane ^ operand.rem_euclid(warp_size)) - (lane - own),
    };
    // Only a butterfly may read from an earlier segment of the warp.
    let least = if mode == ShuffleMode::Xor { own - lane } else { 0 };
    let distance = if (least..width).contains(&source) { source - own } else { 0 };
    thread.wrapping_add_signed(distance as isize)
}
