//! The numbers that the threads of a block hold: built-in variables, data, and choices between values.

use crate::value::store::Cell;
use gpulint_ir::{ObjectId, Space, Special, Type};

use super::DeviceSide;
use crate::machine::{Machine, Side, StandIns, State};
use crate::trace::RegisterClass;
use crate::value::lanes::{Lanes, scramble};
use crate::value::store::Rest;
use crate::value::term::{InputSource, Term};
use crate::value::{Base, Origin, Uniformity, Value};

/// Keeps addresses in two allocations out of each other's sectors.
const ALLOCATIONS_APART: i64 = 1 << 44;

impl Machine<'_, DeviceSide<'_>> {
    pub(super) fn special(&mut self, which: Special) -> Value {
        if let Some(&value) = self.side.specials.get(&which) {
            return value;
        }
        let scenario = self.side.scenario;
        let launch = scenario.launch;
        let mut origin = Origin::default();
        let lanes = match which {
            Special::ThreadIndex(axis) => {
                let sizes = launch.block.map(|size| size.clamp(1, 1 << 16) as usize);
                let below: usize = sizes[..axis.into()].iter().product();
                self.trace
                    .vectors
                    .tabulate(|thread| (thread / below % sizes[usize::from(axis)]) as i64)
            }
            Special::Lane => {
                self.trace.vectors.tabulate(|thread| (thread % scenario.warp_size) as i64)
            }
            Special::WarpSize => Lanes::splat(scenario.warp_size as i64),
            Special::BlockSize(axis) => Lanes::splat(launch.block[usize::from(axis)].into()),
            Special::BlockIndex(axis) => {
                self.trace.reads_block_index = true;
                let index = scenario.block_index[usize::from(axis)];
                origin.guessed =
                    index > 0 && launch.grid[usize::from(axis)].is_none() && self.replay.is_none();
                Lanes::splat(index.into())
            }
            Special::GridSize(axis) => match launch.grid[usize::from(axis)] {
                Some(size) => Lanes::splat(size.into()),
                None => {
                    return self.unknown_special(
                        which,
                        ["gridDim.x", "gridDim.y", "gridDim.z"][usize::from(axis)],
                    );
                }
            },
            Special::DynamicSharedBytes => match launch.dynamic_shared {
                Some(bytes) => Lanes::splat(bytes.into()),
                None => return self.unknown_special(which, "the dynamic shared size"),
            },
            Special::ClusterSize(axis) => match launch.cluster_of(self.program) {
                // A size that the launch fixes is no more a variable than a literal is.
                Some(sizes) => return self.int(sizes[usize::from(axis)].into()),
                None => {
                    let size = self.fresh_unknown(Type::I32, Uniformity::Block);
                    return *self.side.specials.entry(which).or_insert(size);
                }
            },
            Special::UnknownInBlock => return self.fresh_unknown(Type::I32, Uniformity::Block),
        };
        let value =
            Value { lanes, origin, term: self.term(Term::Special(which)), ..Value::default() };
        *self.side.specials.entry(which).or_insert(value)
    }

    fn unknown_special(&mut self, which: Special, name: &str) -> Value {
        let mut value = self.unknown_input(name.into(), Type::I32, InputSource::Given);
        let pinned = self.side.pinned(name);
        if let (Special::GridSize(_), Some(input)) = (which, self.trace.terms.inputs.last_mut()) {
            // A grid far smaller than the sizes lets `n / gridDim.x` give each block some work.
            let falls = !matches!(self.side.stand_ins(), StandIns::Rising | StandIns::Odd);
            input.number = pinned.unwrap_or(if falls { 32 } else { 8 });
            input.bounds.least = 1;
            value.lanes = Lanes::splat(input.number);
        }
        *self.side.specials.entry(which).or_insert(value)
    }

    pub(super) fn data(
        &mut self,
        ty: Type,
        uniformity: Uniformity,
        key: Lanes,
        term: Term,
    ) -> Value {
        let salt = u64::from(self.at.site.0) << 20 | u64::from(self.at.frame.0);
        let (bits, scale) = match ty {
            Type::Bool => (1, 1),
            Type::I8 => (7, 1),
            Type::I16 => (14, 1),
            Type::Pointer => (20, 256),
            _ => (31, 1),
        };
        let lanes = match (self.side.stand_ins(), key.uniform()) {
            _ if ty.is_float() => Lanes::ZERO,
            (StandIns::Falling, _) => Lanes::splat((ty != Type::Pointer).into()),
            // Data that the whole block shares is a size or an offset, like an argument.
            (stand_ins, Some(key)) if scale == 1 => {
                Lanes::splat(stand_ins.number(scramble(key, salt) as usize, ty))
            }
            _ => self.trace.vectors.noise(key, salt, bits, scale),
        };
        // A pointer that comes from code that was not followed may point anywhere, shared memory too.
        let is_loaded = ty == Type::Pointer && matches!(term, Term::Loaded(_));
        let base = if is_loaded { Base::Loaded } else { Base::None };
        Value {
            lanes,
            base,
            origin: Origin::data(uniformity),
            term: self.term(term),
            is_float: ty.is_float(),
        }
    }

    /// The outcome of a condition on data. Runs with other stand-ins get the other outcome.
    pub(super) fn sample_condition(&mut self, uniformity: Uniformity) -> Lanes {
        match (self.side.stand_ins(), uniformity) {
            (StandIns::Falling, _) => Lanes::ZERO,
            (_, Uniformity::None | Uniformity::Block) => Lanes::splat(1),
            _ => {
                let key = self.key(uniformity);
                self.trace.vectors.noise(key, 1, 1, 1)
            }
        }
    }

    pub(super) fn blend(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let by_data = condition.origin.is_data();
        let lanes =
            if by_data { self.sample_condition(condition.origin.data) } else { condition.lanes };
        let chosen = lanes.uniform().map(|holds| if holds != 0 { then } else { otherwise });
        if let Some(chosen) =
            chosen.filter(|_| condition.origin.is_exact() && self.is_constant(&condition))
        {
            return chosen.resting_on(condition.origin);
        }
        let term = self.term(Term::Select {
            condition: condition.term,
            then: then.term,
            otherwise: otherwise.term,
        });
        let (mut result, among) = match chosen {
            Some(chosen) if !by_data => (chosen, [chosen; 3]),
            Some(chosen) => {
                (chosen.resting_on(then.origin | otherwise.origin), [condition, then, otherwise])
            }
            None => (self.select_lanes(lanes, then, otherwise), [condition, then, otherwise]),
        };
        result = result.resting_on(condition.origin);
        result.origin.spacing |=
            condition.origin.rests_on_stand_ins() && then.lanes.vector != otherwise.lanes.vector;
        if result.origin.is_data() || (result.is_float && !result.origin.is_exact()) {
            result.origin.data = result.origin.data.max(self.variation(&among));
        }
        Value { term, ..result }
    }

    fn select_lanes(&mut self, condition: Lanes, then: Value, mut otherwise: Value) -> Value {
        let mut origin = then.origin | otherwise.origin;
        if then.is_float {
            return Value {
                lanes: Lanes::ZERO,
                origin: origin | Origin::data(Uniformity::Block),
                ..then
            };
        }
        let base = match (then.base, otherwise.base) {
            (base, Base::None) | (Base::None, base) => base,
            (first, second) if first == second => first,
            (Base::Input(_) | Base::Loaded, Base::Input(_) | Base::Loaded) => {
                otherwise.lanes = otherwise.lanes.plus(ALLOCATIONS_APART);
                origin.guessed = true;
                then.base
            }
            // The distance between two variables is not known, and so neither is the cost.
            (first, second) => {
                let base =
                    if self.space_of(first) == self.space_of(second) { first } else { Base::None };
                return Value { base, ..self.fresh_unknown(Type::Pointer, Uniformity::Lane) };
            }
        };
        Value {
            lanes: self.trace.vectors.select(condition, then.lanes, otherwise.lanes),
            base,
            origin,
            ..then
        }
    }

    #[inline]
    pub(super) fn register_class(&self, value: &Value) -> RegisterClass {
        let node = self.trace.terms.node(value.term);
        let space = self.space_of(value.base);
        let is_in_place = (node.is_constant && !value.origin.rolled)
            || matches!(node.term, Term::Input(_) | Term::Special(Special::BlockSize(_)));
        if is_in_place || space == Some(Space::Local) || value.is_undefined() {
            RegisterClass::Free
        } else if !node.is_per_thread && !value.origin.is_data() {
            RegisterClass::Uniform
        } else if space == Some(Space::Shared) {
            RegisterClass::SharedAddress
        } else if value.origin.is_data() && value.base == Base::None {
            RegisterClass::Data
        } else {
            RegisterClass::PerThread
        }
    }

    /// Records how much of a local object needs registers, as its function returns.
    pub(super) fn note_varying_bytes(&mut self, state: &State, id: ObjectId) {
        let Some(contents) = state.store.get(Base::Object(id)) else {
            return;
        };
        let bytes = |least| match contents.rest {
            Rest::Unknown(uniformity)
                if contents.cells.is_empty() || uniformity > Uniformity::Block =>
            {
                self.program.object(id).size.unwrap_or(0)
            }
            _ => {
                let bytes = |cell: &Cell| match self.register_class(&cell.value) {
                    class if class < least => 0,
                    RegisterClass::SharedAddress => 4,
                    _ => u64::from(cell.ty.bytes()),
                };
                contents.cells.iter().map(bytes).sum()
            }
        };
        let (all, data) = (bytes(RegisterClass::SharedAddress), bytes(RegisterClass::Data));
        let most = self.trace.varying_bytes.entry(id).or_default();
        (most.all, most.data) = (all.max(most.all), data.max(most.data));
    }
}
