//! Reads and writes of the memory whose contents are followed.
//!
//! On the device that is local variables, struct arguments and constant tables; the rest is data. On
//! the host it is everything with a known base.

use std::rc::Rc;

use gpulint_ir::{BinaryOp, FunctionRole, Object, ObjectId, Space, Type};

use super::{Machine, Side, State};
use crate::value::lanes::Lanes;
use crate::value::store::{Cell, Contents, Rest};
use crate::value::term::{InputSource, Term};
use crate::value::{Base, Origin, Uniformity, Value};

impl<S: Side> Machine<'_, S> {
    pub(super) fn space_of(&self, base: Base) -> Option<Space> {
        match base {
            Base::Object(id) => Some(self.program.object(id).space),
            Base::Argument(_) => Some(Space::Local),
            Base::Input(_) | Base::Loaded => Some(Space::Global),
            Base::None | Base::Function(_) | Base::Kernel(_) => None,
        }
    }

    fn follows_writes(&self, base: Base) -> bool {
        let space = self.space_of(base);
        space == Some(Space::Local)
            || (space.is_some() && (S::FOLLOWS_ALL_MEMORY || self.is_initializing))
    }

    fn follows_reads(&self, address: &Value) -> bool {
        let is_table =
            |id| self.program.object(id).is_const && self.program.object(id).initializer.is_some();
        self.follows_writes(address.base)
            || matches!(address.base, Base::Object(id) if is_table(id) && !address.origin.is_data())
    }

    pub(super) fn contents(&mut self, state: &State, base: Base) -> Rc<Contents> {
        state.store.get(base).cloned().unwrap_or_else(|| self.first_contents(base))
    }

    fn first_contents(&mut self, base: Base) -> Rc<Contents> {
        match base {
            Base::Object(id) if self.program.object(id).space == Space::Local => Rc::default(),
            Base::Object(id) => {
                self.statics.get(&base).cloned().unwrap_or_else(|| self.initialize(id))
            }
            _ => Rc::new(Contents::filled(Rest::Unknown(Uniformity::Block))),
        }
    }

    /// A variable still has its first value if it is `const`, or if the run began at `main`.
    fn initialize(&mut self, id: ObjectId) -> Rc<Contents> {
        let (base, object) = (Base::Object(id), self.program.object(id));
        let from_main = self
            .call_stack
            .first()
            .is_some_and(|&entry| self.program.function(entry).role == FunctionRole::Main);
        let mut contents = Rc::new(Contents::filled(Rest::Unknown(Uniformity::Block)));
        if let Some(initializer) =
            object.initializer.filter(|_| (object.is_const || from_main) && self.may_call())
        {
            self.statics.insert(base, Rc::new(Contents::filled(Rest::Zero)));
            let was_initializing = std::mem::replace(&mut self.is_initializing, true);
            let (events, reasons) = (self.trace.events.len(), self.trace.incomplete.len());
            let unchecked = self.trace.unchecked.len();
            if let Some((state, _)) = self.call(initializer, &[], State::new()) {
                contents = self.contents(&state, base);
            }
            self.trace.events.truncate(events);
            self.trace.unchecked.truncate(unchecked);
            if !self.is_stopped {
                self.trace.incomplete.truncate(reasons);
            }
            self.is_initializing = was_initializing;
        }
        self.statics.insert(base, contents.clone());
        contents
    }

    pub(super) fn edit<'s>(&mut self, state: &'s mut State, base: Base) -> &'s mut Contents {
        state.store.edit(base, || self.first_contents(base))
    }

    /// The offset of an address, if all threads agree on it.
    #[inline]
    fn common_offset(&mut self, address: &Value, state: &State) -> Option<i64> {
        if address.origin.is_data() || !(S::HAS_STAND_INS || address.origin.is_exact()) {
            return None;
        }
        address.lanes.uniform().or_else(|| {
            let (least, most) = self.trace.vectors.range_in(address.lanes, state.mask);
            (least == most).then_some(least)
        })
    }

    pub(super) fn load(&mut self, address: Value, ty: Type, state: &mut State) -> Value {
        if !self.follows_reads(&address) {
            if let Some(known) =
                self.setting(&address, ty).or_else(|| self.allocated_column(&address))
            {
                return known;
            }
            let key = if ty.is_float() { Lanes::ZERO } else { address.lanes };
            return S::data(self, ty, self.variation(&[address]), key, Term::Loaded(address.term));
        }
        let offset = self.common_offset(&address, state);
        let contents = self.contents(state, address.base);
        let Some(offset) = offset else { return S::gather(self, &contents, address, ty) };
        let value = match (contents.overlapping(offset, ty.bytes().into()), contents.rest) {
            ([cell], _) if cell.offset == offset && cell.ty.bytes() == ty.bytes() => {
                self.reinterpret(cell.value, ty)
            }
            ([], Rest::Zero) => self.zero(ty),
            ([], rest) => {
                drop(contents);
                S::load_unwritten(self, address.base, offset, ty, rest, state)
            }
            (cells, rest) => self.splice(cells, rest, offset, ty),
        };
        if matches!(address.base, Base::Object(id) if S::FOLLOWS_ALL_MEMORY && is_variable_static(self.program.object(id)))
        {
            return value.resting_on(Origin::REMEMBERED);
        }
        if address.origin.is_exact() || value.is_float {
            value
        } else {
            value.resting_on(address.origin)
        }
    }

    /// A `__constant__` scalar or struct field is an argument that the host passes another way.
    fn setting(&mut self, address: &Value, ty: Type) -> Option<Value> {
        let Base::Object(id) = address.base else { return None };
        let object = self.program.object(id);
        let is_setting = object.space == Space::Constant && object.dimensions.is_empty();
        let offset = address.lanes.uniform().filter(|_| is_setting && self.is_constant(address))?;
        Some(self.unnamed_field(address.base, &object.name, offset, ty))
    }

    pub(super) fn unnamed_field(
        &mut self,
        base: Base,
        variable: &str,
        offset: i64,
        ty: Type,
    ) -> Value {
        if let Some(&value) = self.unnamed_fields.get(&(base, offset)) {
            return self.reinterpret(value, ty);
        }
        let is_whole = matches!(base, Base::Object(id) if self.program.object(id).size == Some(ty.bytes().into()));
        let name =
            if is_whole { variable.into() } else { format!("{variable}.<byte {offset}>").into() };
        let value = self.unknown_input(name, ty, InputSource::Given);
        *self.unnamed_fields.entry((base, offset)).or_insert(value)
    }

    /// Reads part of a cell, or several cells as one with `rest` between them.
    fn splice(&mut self, cells: &[Cell], rest: Rest, offset: i64, ty: Type) -> Value {
        let values: Vec<Value> = cells.iter().map(|cell| cell.value).collect();
        let covers = cells[0].offset <= offset
            && cells.windows(2).all(|pair| pair[0].end() == pair[1].offset)
            && cells[cells.len() - 1].end() >= offset.saturating_add(ty.bytes().into());
        if !covers && rest != Rest::Zero {
            return self.fresh_unknown(ty, Uniformity::Lane);
        }
        if ty.is_float()
            || values
                .iter()
                .any(|value| value.is_float || value.origin.is_data() || value.base != Base::None)
        {
            return self.unmodelled(ty, Term::Bits(values[0].term), &values);
        }
        let mut whole = self.int(0);
        for cell in cells {
            let wide = self.convert(cell.value, cell.ty, Type::I64, false, false);
            let op = if cell.offset < offset { BinaryOp::Shr } else { BinaryOp::Shl };
            let count = self.int(8 * (cell.offset - offset).abs());
            let part = self.binary(op, Type::I64, false, wide, count);
            whole = self.binary(BinaryOp::Or, Type::I64, false, whole, part);
        }
        self.convert(whole, Type::I64, ty, false, false)
    }

    /// Reads at an offset that differs between threads or is unknown, from a table of exact numbers or else as data.
    pub(super) fn look_up(&mut self, contents: &Contents, address: Value, ty: Type) -> Value {
        let is_exact = |cell: &Cell| cell.value.exact().is_some();
        if contents.is_table_of(ty)
            && address.origin.is_exact()
            && contents.cells.iter().all(is_exact)
            && !contents.cells.is_empty()
        {
            let (offsets, shift) = self.trace.vectors.numbers(address.lanes);
            let number = |thread: usize| {
                contents
                    .overlapping(offsets[thread].wrapping_add(shift), 1)
                    .first()
                    .map_or(0, |cell| cell.value.lanes.offset)
            };
            let lanes = self.trace.vectors.tabulate(number);
            return self.per_thread(lanes, &[address]);
        }
        let uniformity = self.variation(&[address]).max(self.uniformity_of(contents));
        self.fresh_unknown(ty, uniformity)
    }

    fn uniformity_of(&self, contents: &Contents) -> Uniformity {
        let rest = if let Rest::Unknown(uniformity) = contents.rest {
            uniformity
        } else {
            Uniformity::Block
        };
        contents.cells.iter().map(|cell| self.variation(&[cell.value])).fold(rest, Uniformity::max)
    }

    pub(super) fn store(&mut self, address: Value, ty: Type, value: Value, state: &mut State) {
        if self.follows_writes(address.base) {
            match self.common_offset(&address, state) {
                Some(offset) => {
                    let cell = Cell { offset, ty, value };
                    if let Some(whole) = self.edit(state, address.base).set_unless_inside(cell) {
                        self.store_part(address.base, whole, cell, state);
                    }
                }
                None => self.forget(address.base, state),
            }
        }
    }

    /// Writes a part of a wider integer, as a bit-field or a union does, and keeps its other bytes.
    #[cold]
    fn store_part(&mut self, base: Base, whole: Cell, part: Cell, state: &mut State) {
        let mut cells = vec![part];
        for (mut offset, end) in [(whole.offset, part.offset), (part.end(), whole.end())] {
            while offset < end {
                let fits = |ty: &Type| {
                    (offset - whole.offset) % i64::from(ty.bytes()) == 0
                        && offset + i64::from(ty.bytes()) <= end
                };
                let ty = [Type::I32, Type::I16].into_iter().find(fits).unwrap_or(Type::I8);
                cells.push(Cell {
                    offset,
                    ty,
                    value: self.splice(&[whole], Rest::Undefined, offset, ty),
                });
                offset += i64::from(ty.bytes());
            }
        }
        cells.sort_unstable_by_key(|cell| cell.offset);
        self.edit(state, base).replace(
            whole.offset,
            whole.ty.bytes().into(),
            cells,
            Rest::Undefined,
        );
    }

    fn forget(&mut self, base: Base, state: &mut State) {
        // Memory behind a pointer is unknown unless the store says otherwise.
        if let Base::Input(_) = base {
            return state.store.remove(base);
        }
        let unknown = Contents::filled(Rest::Unknown(Uniformity::Lane));
        if state.store.get(base).is_none_or(|contents| **contents != unknown) {
            state.store.insert(base, Rc::new(unknown));
        }
    }

    /// The cells of `bytes` bytes at `address`, with offsets from there, and what lies between them.
    pub(super) fn cells_at(
        &mut self,
        address: &Value,
        bytes: i64,
        state: &State,
    ) -> (Vec<Cell>, Rest) {
        if !self.follows_reads(address) {
            return (Vec::new(), Rest::Unknown(self.variation(&[*address])));
        }
        let contents = self.contents(state, address.base);
        let Some(offset) = self.common_offset(address, state) else {
            return (
                Vec::new(),
                Rest::Unknown(self.variation(&[*address]).max(self.uniformity_of(&contents))),
            );
        };
        let touched = contents.overlapping(offset, bytes);
        let inside = touched
            .iter()
            .filter(|cell| cell.offset >= offset && cell.end() <= offset.saturating_add(bytes));
        let cells: Vec<Cell> =
            inside.map(|cell| Cell { offset: cell.offset - offset, ..*cell }).collect();
        let gaps = if cells.iter().map(|cell| i64::from(cell.ty.bytes())).sum::<i64>() == bytes {
            Rest::Undefined
        } else if cells.len() < touched.len() {
            Rest::Unknown(Uniformity::Lane)
        } else {
            contents.rest
        };
        (cells, gaps)
    }

    /// Writes `bytes` bytes: `cells`, at offsets from `address`, and `gaps` between them.
    pub(super) fn fill(
        &mut self,
        address: &Value,
        bytes: i64,
        cells: &[Cell],
        gaps: Rest,
        state: &mut State,
    ) {
        if !self.follows_writes(address.base) {
            return;
        }
        let Some(offset) = self.common_offset(address, state) else {
            return self.forget(address.base, state);
        };
        let is_whole = matches!(address.base, Base::Object(id) if self.program.object(id).size == Some(bytes as u64));
        let contents = self.edit(state, address.base);
        if is_whole {
            contents.rest = Rest::Undefined;
        }
        contents.replace(
            offset,
            bytes,
            cells.iter().map(|cell| Cell { offset: cell.offset.wrapping_add(offset), ..*cell }),
            gaps,
        );
    }

    /// Forgets what unknown code may have written through `pointer`. On the host, the address of a later
    /// field of a struct gives away only that field.
    pub(super) fn clobber(&mut self, pointer: &Value, state: &mut State) {
        let object = match pointer.base {
            Base::Object(id) => Some(self.program.object(id)),
            _ => None,
        };
        if !self.follows_writes(pointer.base)
            || object.is_some_and(|object| object.is_const && object.space != Space::Local)
        {
            return;
        }
        match self.common_offset(pointer, state) {
            Some(offset)
                if offset > 0
                    && S::FOLLOWS_ALL_MEMORY
                    && object.is_none_or(|object| object.dimensions.is_empty()) =>
            {
                self.edit(state, pointer.base).replace(
                    offset,
                    1,
                    [],
                    Rest::Unknown(Uniformity::Lane),
                );
            }
            _ => self.forget(pointer.base, state),
        }
    }
}

fn is_variable_static(object: &Object) -> bool {
    object.space != Space::Local && !object.is_const
}
