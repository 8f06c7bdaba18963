//! Loads, stores, addresses and temporaries.

use gpulint_ir::{
    Access, BinaryOp, Instruction, Object, ObjectId, Op, Operand, Register, Space, Type,
};

use super::body::Home;
use super::value::MemoryPlace;
use super::{Lowerer, Value, ValueKind};
use crate::constants::ImageId;
use crate::context::{NO_SITE, Side};
use crate::types::{BitField, Ty};

impl Lowerer<'_, '_> {
    /// Adds an object that the current function owns, if it is in local memory.
    pub fn add_own_object(&mut self, object: Object) -> ObjectId {
        let is_local = object.space == Space::Local;
        let id = self.cx.add_object(object);
        self.body.builder.function.locals.extend(is_local.then_some(id));
        id
    }

    pub fn temporary(&mut self, ty: Ty) -> Value {
        let object = self.cx.object_of("", NO_SITE, Space::Local, ty);
        let object = self.add_own_object(object);
        Value::memory(ty.unqualified(), self.cx.object_place(object, ty)).with_category(true)
    }

    /// Room for a new aggregate. A class without data needs none.
    pub fn fresh(&mut self, ty: Ty) -> Value {
        if self.cx.is_empty_class(ty) { Value::empty(ty.unqualified()) } else { self.temporary(ty) }
    }

    /// The object of a value that is a whole temporary, which its user may keep instead of a copy.
    pub fn as_temporary(&self, value: &Value) -> Option<ObjectId> {
        let ValueKind::Memory(place @ MemoryPlace { base: Operand::Object(id), offset: 0, .. }) =
            value.kind
        else {
            return None;
        };
        (place.is_rvalue && place.is_local && self.cx.objects[id.index()].object.name.is_empty())
            .then_some(id)
    }

    /// What a pointer or reference points to.
    pub fn pointed_to(&mut self, ty: Ty, address: Operand) -> Value {
        if self.cx.types.is_function(ty) {
            return Value::scalar(ty, address);
        }
        let mut place = MemoryPlace::new(address, self.cx.extent(ty).align);
        if let Operand::Object(object) = address {
            place.is_local = self.cx.objects[object.index()].object.space == Space::Local;
        }
        Value::memory(ty, place)
    }

    /// An aggregate that the caller keeps for this call alone.
    pub fn private_object(&mut self, ty: Ty, address: Operand) -> Value {
        Value::memory(ty, MemoryPlace::local(address, self.cx.extent(ty).align))
    }

    /// Where a value is, once it has been put in memory if it was not there.
    pub fn place_of(&mut self, value: &Value) -> MemoryPlace {
        match value.kind {
            ValueKind::Memory(place) => place,
            ValueKind::Constant(ImageId::EMPTY, _) => MemoryPlace::local(Operand::Int(0), 1),
            ValueKind::Constant(image, offset) => {
                MemoryPlace { offset: offset as i64, ..self.image_place(image) }
            }
            ValueKind::Variable(register) => {
                let object = self.home(register, value.ty);
                self.body.homes.insert(register, Home { object, is_written: true });
                self.cx.object_place(object, value.ty)
            }
            ValueKind::Axes(_) => {
                let copy = self.temporary(value.ty);
                for offset in [0, 4, 8] {
                    let [to, from] =
                        [&copy, value].map(|whole| self.part(whole, Ty::UNSIGNED, offset));
                    self.store(&to, from.operand());
                }
                self.place_of(&copy)
            }
            _ => {
                let value = self.loaded(value);
                let copy = self.temporary(value.ty);
                if !self.cx.types.is_aggregate(value.ty) {
                    self.store(&copy, value.operand());
                }
                self.place_of(&copy)
            }
        }
    }

    /// The object that holds a scalar variable whose address is taken.
    fn home(&mut self, register: Register, ty: Ty) -> ObjectId {
        if let Some(home) = self.body.homes.get(&register) {
            return home.object;
        }
        let name = self.body.builder.function.registers[register.index()].name.clone();
        let object = self.cx.object_of(&name.unwrap_or_default(), NO_SITE, Space::Local, ty);
        let object = self.add_own_object(object);
        self.body.homes.insert(register, Home { object, is_written: false });
        object
    }

    /// The address of a variable, for code that only reads it. The variable stays in its register.
    pub fn lend(&mut self, register: Register, ty: Ty) -> Operand {
        let address = Operand::Object(self.home(register, ty));
        // The evaluator follows a register through skipped trips better than it does memory.
        let access = Access::new(address, self.cx.types.ir(ty));
        self.body.emit(Op::Store { values: vec![register.into()], access });
        address
    }

    /// A constant aggregate in memory: its home, or a copy that is made when the function starts.
    fn image_place(&mut self, id: ImageId) -> MemoryPlace {
        let image = &self.cx.constants.images[id.index()];
        let ty = image.ty;
        let copy = self.body.images.iter().find(|(own, _)| *own == id).map(|&(_, object)| object);
        if let Some(object) = image.home.filter(|_| !self.body.is_scratch).or(copy) {
            return self.cx.object_place(object, ty);
        }
        let image = image.clone();
        let object = self.cx.object_of(&image.name, image.site, Space::Local, ty);
        let bytes = object.size.unwrap_or(0);
        let object = self.add_own_object(object);
        self.body.images.push((id, object));
        let place = self.cx.object_place(object, ty);
        let mut ops = Vec::new();
        if image.cells.iter().map(|cell| u64::from(cell.1.bytes())).sum::<u64>() < bytes {
            ops.push(Op::Zero {
                to: Access { align: place.align, ..Access::new(place.base, Type::I8) },
                bytes,
            });
        }
        for (offset, ty, value) in image.cells {
            let to = self.body.builder.register(Type::Pointer);
            ops.push(offset_by(to, place.base, offset as i64));
            ops.push(Op::Store { values: vec![value], access: Access::new(to.into(), ty) });
        }
        self.body.prologue.extend(ops.into_iter().map(|op| Instruction { op, site: image.site }));
        place
    }

    pub fn address(&mut self, place: MemoryPlace) -> Operand {
        match place.offset {
            0 => place.base,
            offset => self.body.define(Type::Pointer, |to| offset_by(to, place.base, offset)),
        }
    }

    pub fn address_of(&mut self, value: &Value) -> Operand {
        let place = self.place_of(value);
        self.at(value.site, |this| this.address(place))
    }

    /// The field, base or element of type `ty` at a constant offset in an aggregate.
    pub fn part(&mut self, whole: &Value, ty: Ty, offset: u64) -> Value {
        let ty = self.cx.types.qualified_like(ty, whole.ty);
        let part = match whole.kind {
            ValueKind::Axes(axis) if ty.is(Ty::UNSIGNED) => {
                let which = axis((offset / 4).min(2) as u8);
                Value::scalar(
                    Ty::UNSIGNED,
                    self.body.define(Type::I32, |to| Op::Special { to, which }),
                )
            }
            ValueKind::Constant(image, start) if self.cx.types.is_aggregate(ty) => {
                Value::new(ty, ValueKind::Constant(image, start.wrapping_add(offset)))
            }
            ValueKind::Constant(image, start) => {
                let image = &self.cx.constants.images[image.index()];
                self.cx.scalar(ty, image.read(start.wrapping_add(offset), self.cx.types.ir(ty)))
            }
            _ => {
                let place = self.place_of(whole);
                Value::memory(
                    ty,
                    MemoryPlace { offset: place.offset.wrapping_add(offset as i64), ..place },
                )
            }
        };
        part.at(whole.site)
    }

    fn access(&mut self, value: &Value, place: MemoryPlace, align: u32) -> Access {
        let address = self.address(place);
        Access {
            align,
            is_volatile: value.ty.is_volatile,
            ..Access::new(address, self.cx.types.ir(value.ty))
        }
    }

    /// The access to all of an aggregate.
    pub fn whole_access(&mut self, value: &Value) -> Access {
        let place = self.place_of(value);
        Access { ty: Type::I8, ..self.access(value, place, place.alignment(0)) }
    }

    /// Says so, if the width of an access would be a guess that could show in a figure.
    fn is_unsized_access(&mut self, value: &Value) -> bool {
        let is_unsized = self.cx.side == Side::Device
            && !value.is_local()
            && self.cx.size_of(value.ty).is_none();
        if is_unsized {
            let base = self.place_of(value).base;
            self.unknown_type_used(value.ty, &[base]);
        }
        is_unsized
    }

    /// The value as a scalar in hand: variables are read, and arrays and functions become pointers.
    /// A class stays as it is.
    pub fn loaded(&mut self, value: &Value) -> Value {
        let ty = self.cx.types.decayed(value.ty);
        let operand = match value.kind {
            ValueKind::Scalar(operand) => operand,
            ValueKind::Variable(register) => register.into(),
            ValueKind::Functions(_) => {
                return match self.cx.single_function(value.clone()) {
                    Value { kind: ValueKind::Functions(_), .. } => {
                        self.unsupported("an overloaded function is used as a value", &[])
                    }
                    function => self.loaded(&function),
                };
            }
            ValueKind::List(ref elements) => {
                return match &**elements {
                    [only] => self.loaded(&only.value),
                    _ => self.unsupported("a braced list initialises an unknown type", &[]),
                };
            }
            _ if self.cx.types.class(value.ty).is_some() => return value.clone(),
            ValueKind::Memory(place) if self.cx.types.element(value.ty).is_none() => {
                self.at(value.site, |this| this.load(value, place))
            }
            _ => self.address_of(value),
        };
        Value::scalar(ty, operand).at(value.site)
    }

    pub fn read(&mut self, value: &Value) -> Operand {
        self.loaded(value).operand()
    }

    fn load(&mut self, value: &Value, place: MemoryPlace) -> Operand {
        if value.ty.is(Ty::VOID) || self.is_unsized_access(value) {
            return Operand::Unknown;
        }
        let access = self.access(value, place, place.enclosing);
        let loaded = self.body.define(access.ty, |to| Op::Load { to: vec![to], access });
        if self.cx.side == Side::Host && !place.is_local {
            self.name_after_site(loaded);
        }
        let Some(BitField { start, width }) = place.bits else { return loaded };
        let (ty, signed) = (access.ty, self.cx.types.is_signed(value.ty));
        let unused = i64::from(8 * ty.bytes()) - i64::from(width);
        let top = self.compute(
            BinaryOp::Shl,
            ty,
            signed,
            loaded,
            Operand::Int(unused - i64::from(start)),
        );
        self.compute(BinaryOp::Shr, ty, signed, top, Operand::Int(unused))
    }

    /// Stores a scalar that already has the target's type.
    pub fn store(&mut self, target: &Value, mut operand: Operand) {
        match target.kind {
            ValueKind::Variable(to) => self.body.emit(Op::Move { to, from: operand }),
            ValueKind::Memory(place) => self.at(target.site, |this| {
                if this.is_unsized_access(target) {
                    return;
                }
                let access = this.access(target, place, place.enclosing);
                if let Some(bits) = place.bits {
                    operand = this.with_bits(access, bits, operand);
                }
                this.body.emit(Op::Store { values: vec![operand], access });
            }),
            // The target was not understood, and has said so.
            _ => {}
        }
    }

    /// The storage unit of a bit-field with these bits replaced.
    fn with_bits(&mut self, access: Access, bits: BitField, operand: Operand) -> Operand {
        let mask = ((u64::MAX >> (64 - bits.width)) << bits.start) as i64;
        let old = self.body.define(access.ty, |to| Op::Load { to: vec![to], access });
        let mut apply = |op, left, right| self.compute(op, access.ty, false, left, right);
        let shifted = apply(BinaryOp::Shl, operand, Operand::Int(bits.start.into()));
        let new = apply(BinaryOp::And, shifted, Operand::Int(mask));
        let kept = apply(BinaryOp::And, old, Operand::Int(!mask));
        apply(BinaryOp::Or, kept, new)
    }

    /// Copies the bytes of an aggregate that has the target's type.
    pub fn copy(&mut self, target: &Value, source: &Value) {
        if !self.cx.is_empty_class(target.ty)
            && !self.is_unsized_access(target)
            && !self.is_unsized_access(source)
        {
            let bytes = self.cx.extent(target.ty).size;
            self.copy_bytes(target, source, bytes);
        }
    }

    /// An instruction has one site, so a copy in which neither side is local is made in two steps.
    pub fn copy_bytes(&mut self, target: &Value, source: &Value, bytes: u64) {
        if !target.is_local()
            && !source.is_local()
            && self.cx.side == Side::Device
            && self.cx.size_of(target.ty) == Some(bytes)
        {
            let between = self.temporary(target.ty);
            self.copy_bytes(&between, source, bytes);
            return self.copy_bytes(target, &between, bytes);
        }
        self.at(if source.is_local() { target.site } else { source.site }, |this| {
            let (to, from) = (this.whole_access(target), this.whole_access(source));
            this.body.emit(Op::Copy { to, from, bytes });
        });
    }

    pub fn fill_with_zero(&mut self, target: &Value) {
        if !self.cx.is_empty_class(target.ty) && !self.is_unsized_access(target) {
            let (to, bytes) = (self.whole_access(target), self.cx.extent(target.ty).size);
            self.body.emit(Op::Zero { to, bytes });
        }
    }

    /// Names a register after the current expression, if that is short enough to quote.
    pub fn name_after_site(&mut self, operand: Operand) {
        const LONGEST: usize = 48;
        if !self.body.is_scratch
            && let Operand::Register(register) = operand
            && let Some(text) = self.cx.text_at(self.body.builder.site, LONGEST)
        {
            self.body.name_register(register, &text);
        }
    }
}

fn offset_by(to: Register, base: Operand, offset: i64) -> Op {
    Op::Index { to, base, index: Operand::Int(offset), ty: Type::I64, signed: true, scale: 1 }
}
