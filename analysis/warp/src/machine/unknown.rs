//! What stands in for the values that the code does not give: arguments, built-ins and data.

use std::rc::Rc;

use gpulint_ir::{Allocator, BinaryOp, FunctionId, Integer, Name, Parameter, Type};

use super::{Machine, Side, State};
use crate::launch::{Argument, ArgumentPart, Bounds, Known};
use crate::value::lanes::Lanes;
use crate::value::store::{Cell, Contents, Rest};
use crate::value::term::{Input, InputId, InputSource, Term};
use crate::value::{Base, Origin, Uniformity, Value};

/// One way to fill in the unknown. A cost is reported only where the ways agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StandIns {
    /// Arguments are multiples of 128, far above the thread count and rising; data is random.
    Rising,
    /// Arguments are other multiples of 128, falling; data is 1 everywhere.
    Falling,
    /// Arguments are odd, which moves rows to other banks; data is random.
    Odd,
    /// For the replay, which runs every trip: all numbers are equal, and all flags.
    Small { size: u16, flags: bool },
}

impl StandIns {
    pub(super) fn number(self, ordinal: usize, ty: Type) -> i64 {
        let ordinal = (ordinal % 40) as i64;
        match (self, ty) {
            (Self::Small { flags, .. }, Type::Bool) => flags.into(),
            (Self::Small { .. }, Type::I8) => 64,
            (Self::Small { size, .. }, _) => size.into(),
            (_, Type::Bool) => (self != Self::Falling).into(),
            (Self::Rising, Type::I8) => 64,
            (Self::Falling, Type::I8) => 32,
            (Self::Odd, Type::I8) => 33,
            (Self::Rising, _) => 16_512 + 384 * ordinal,
            (Self::Falling, _) => 12_288 - 128 * ordinal,
            (Self::Odd, _) => 16_513 + 386 * ordinal,
        }
    }

    /// As [`Self::number`], but within `bounds`, and still apart from the other ways' where they allow.
    fn bounded(self, number: i64, bounds: Bounds) -> i64 {
        let Bounds { least, most, multiple_of } = bounds;
        let number = match self {
            Self::Falling if number > most => most / 2,
            Self::Falling if number < least => least.saturating_mul(2),
            Self::Odd if number > most => most.saturating_sub(multiple_of),
            _ => number,
        };
        let near = bounds.nearest(number);
        let is_even = near / multiple_of % 2 == 0;
        let odd = near.saturating_add(multiple_of);
        if self == Self::Odd && is_even && bounds.contains(odd) { odd } else { near }
    }

    /// What a shift count is when its stand-in is too large to be one.
    pub(super) fn shift_count(self) -> i64 {
        if self == Self::Falling { 2 } else { 7 }
    }
}

/// A number for the unknown of this name, chosen to reach code that its stand-in does not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pin {
    pub name: Name,
    pub number: i64,
}

impl<S: Side> Machine<'_, S> {
    pub(super) fn entry_arguments(
        &mut self,
        entry: FunctionId,
        known: &[Argument],
        state: &mut State,
    ) -> Vec<Value> {
        let mut equal = Vec::new();
        let parameters = self.program.function(entry).parameters.iter().enumerate();
        let argument = |(index, parameter): (usize, &Parameter)| {
            let parts = known.get(index).map_or(&[][..], |argument| &argument.parts);
            let is_pointee = S::FOLLOWS_ALL_MEMORY
                && parameter.ty == Type::Pointer
                && parts.first().is_some_and(|part| part.ty != Type::Pointer);
            if parameter.aggregate.is_none() && !is_pointee {
                return self.argument(
                    parameter.name.clone(),
                    parameter.ty,
                    parts.first(),
                    &mut equal,
                );
            }
            let mut contents = Contents::filled(Rest::Unknown(Uniformity::Block));
            let fields =
                parameter.aggregate.iter().flat_map(|aggregate| &aggregate.fields).take(256);
            let named = fields
                .map(|field| (field.offset, field.ty, format!("{}{}", parameter.name, field.path)));
            for (offset, ty, name) in
                named.chain(parts.iter().map(|part| (part.offset, part.ty, String::new())))
            {
                if contents.overlapping(offset as i64, ty.bytes().into()).is_empty() {
                    let part = parts
                        .iter()
                        .find(|part| part.offset == offset && part.ty.bytes() == ty.bytes());
                    contents.set(Cell {
                        offset: offset as i64,
                        ty,
                        value: self.argument(name.into(), ty, part, &mut equal),
                    });
                }
            }
            let base = Base::Argument(index as u32);
            state.store.insert(base, Rc::new(contents));
            self.address(base)
        };
        parameters.map(argument).collect()
    }

    /// `equal` holds the inputs already made for [`Known::Same`] parts.
    fn argument(
        &mut self,
        name: Name,
        ty: Type,
        part: Option<&ArgumentPart>,
        equal: &mut Vec<(u32, InputId)>,
    ) -> Value {
        let (number, is_pointer) = match part.map(|part| part.value) {
            Some(Known::Int(number)) if !ty.is_float() => {
                (Integer::exact(ty, true).wrap(number), false)
            }
            Some(Known::Float(bits)) if ty.is_float() => (bits as i64, false),
            Some(Known::Allocation { offset, .. }) if ty.bytes() == 8 && !ty.is_float() => {
                (offset, true)
            }
            Some(Known::Same(same, bounds)) if !ty.is_float() && ty != Type::Pointer => {
                let (pinned, stand_ins) = (self.side.pinned(&name), self.side.stand_ins());
                let value = self.unknown_input(name, ty, InputSource::Given);
                let inputs = &mut self.trace.terms.inputs;
                let id = InputId::new(inputs.len() - 1);
                let equals = equal.iter().find(|(other, _)| *other == same).map(|&(_, id)| id);
                let given = equals.map(|first| inputs[first.index()].number).or(pinned);
                let number = given.unwrap_or_else(|| stand_ins.bounded(value.lanes.offset, bounds));
                let input = &mut inputs[id.index()];
                (input.number, input.equals, input.bounds) = (number, equals, bounds);
                equal.push((same, id));
                return Value { lanes: Lanes::splat(number), ..value };
            }
            _ => return self.unknown_input(name, ty, InputSource::Given),
        };
        // A kernel reads an argument at run time, even where the launch gives its value.
        if !S::MEASURES && !is_pointer {
            return if ty.is_float() {
                self.float(f64::from_bits(number as u64))
            } else {
                self.int(number)
            };
        }
        let source = if is_pointer {
            InputSource::Allocation(Allocator::Device)
        } else {
            InputSource::Given
        };
        let ty = if is_pointer { Type::Pointer } else { ty };
        let bytes = match part.map(|part| part.value) {
            Some(Known::Allocation { bytes: Some(bytes), .. }) => Some(self.int(bytes as i64).term),
            _ => None,
        };
        let id = self.trace.terms.add_input(Input {
            name,
            ty,
            is_known: true,
            number,
            source,
            born: self.trace.events.len(),
            equals: None,
            bounds: Bounds::default(),
            bytes,
        });
        let base = if is_pointer { Base::Input(id) } else { Base::None };
        Value {
            lanes: Lanes::splat(number),
            base,
            term: self.term(Term::Input(id)),
            is_float: ty.is_float(),
            ..Value::default()
        }
    }

    /// A new value that comes from outside the code. A pointer points to memory of its own.
    pub(super) fn unknown_input(&mut self, name: Name, ty: Type, source: InputSource) -> Value {
        let number = if ty == Type::Pointer || ty.is_float() {
            0
        } else {
            let ordinal = self.trace.terms.inputs.len();
            self.side.pinned(&name).unwrap_or_else(|| self.side.stand_ins().number(ordinal, ty))
        };
        let id = self.trace.terms.add_input(Input {
            name,
            ty,
            is_known: false,
            number,
            source,
            born: self.trace.events.len(),
            equals: None,
            bounds: Bounds::default(),
            bytes: None,
        });
        let (base, origin) = match ty {
            Type::Pointer => (Base::Input(id), Origin::default()),
            _ if ty.is_float() => (Base::None, S::UNDECIDED),
            _ => (Base::None, Origin::ASSUMED),
        };
        Value {
            lanes: Lanes::splat(number),
            base,
            origin,
            term: self.term(Term::Input(id)),
            is_float: ty.is_float(),
        }
    }

    /// Data that varies between threads as `uniformity` says.
    pub(super) fn fresh_unknown(&mut self, ty: Type, uniformity: Uniformity) -> Value {
        let key = if ty.is_float() { Lanes::ZERO } else { self.key(uniformity) };
        S::data(self, ty, uniformity, key, Term::Unknown)
    }

    /// Numbers that differ exactly where data of this uniformity may.
    pub(super) fn key(&mut self, uniformity: Uniformity) -> Lanes {
        let vectors = &mut self.trace.vectors;
        let (threads, warp_size) =
            (vectors.thread_numbers(), Lanes::splat(vectors.warp_size as i64));
        match uniformity {
            Uniformity::None | Uniformity::Block => Lanes::ZERO,
            Uniformity::Warp => vectors.binary(BinaryOp::Div, Integer::ADDRESS, threads, warp_size),
            Uniformity::Lane => threads,
        }
    }

    /// How far `values` may differ between threads, whether they are data or not.
    pub(super) fn variation(&self, values: &[Value]) -> Uniformity {
        let of = |value: &Value| {
            if value.origin.is_data() {
                value.origin.data
            } else {
                self.trace.vectors.uniformity(value.lanes)
            }
        };
        values.iter().map(of).fold(Uniformity::Block, Uniformity::max)
    }
}
