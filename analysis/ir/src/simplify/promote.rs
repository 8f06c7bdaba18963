//! Scalar replacement: a temporary that is only read and written at constant offsets becomes a register for each field.

use std::collections::{BTreeMap, BTreeSet};

use super::propagate::definitions;
use crate::fold::zero;
use crate::{Access, Function, Instruction, ObjectId, Op, Operand, Register, RegisterInfo, Type};

/// An object by its number, and an offset in it.
type Location = (usize, i64);

struct Temporaries {
    /// By register.
    addresses: Vec<Option<Location>>,
    candidates: BTreeSet<usize>,
    fields: BTreeMap<Location, Type>,
    /// The destination, the source and the bytes of each copy. `None` is any other memory.
    copies: Vec<(Option<Location>, Option<Location>, i64)>,
    /// Those that some instruction reads.
    read: BTreeSet<usize>,
}

pub(super) fn temporaries(function: &mut Function, may_promote: impl Fn(ObjectId) -> bool) {
    let candidates: BTreeSet<usize> =
        function.locals.iter().filter(|&&it| may_promote(it)).map(|it| it.index()).collect();
    if candidates.is_empty() {
        return;
    }
    let addresses = vec![None; function.registers.len()];
    let mut all = Temporaries {
        addresses,
        candidates,
        fields: BTreeMap::new(),
        copies: Vec::new(),
        read: BTreeSet::new(),
    };
    all.survey(function);
    all.follow_copies();
    all.rewrite(function);

    super::propagate::drop_unused(function, |_| false);
    let mut named = BTreeSet::new();
    function.for_each_input(|operand| {
        named.extend(if let Operand::Object(it) = operand { Some(it.index()) } else { None })
    });
    function.locals.retain(|it| named.contains(&it.index()) || !may_promote(*it));
}

impl Temporaries {
    fn locate(&self, address: Operand) -> Option<Location> {
        let location = match address {
            Operand::Object(object) => Some((object.index(), 0)),
            Operand::Register(register) => *self.addresses.get(register.index())?,
            _ => None,
        };
        location.filter(|(object, _)| self.candidates.contains(object))
    }

    fn give_up(&mut self, address: Operand) {
        if let Some((object, _)) = self.locate(address) {
            self.candidates.remove(&object);
        }
    }

    /// Fields that overlap, as in a union or a recast, keep their object in memory. Says whether anything changed.
    fn add_field(&mut self, (object, offset): Location, ty: Type) -> bool {
        let end = offset + i64::from(ty.bytes());
        match self.fields.range((object, i64::MIN)..(object, end)).next_back() {
            Some((&(_, start), &other)) if (start, other) == (offset, ty) => false,
            Some((&(_, start), other)) if start + i64::from(other.bytes()) > offset => {
                self.candidates.remove(&object)
            }
            _ => self.fields.insert((object, offset), ty).is_none(),
        }
    }

    fn note(&mut self, access: &Access, count: usize) {
        match self.locate(access.address) {
            Some(location) if count == 1 && !access.is_volatile => {
                _ = self.add_field(location, access.ty)
            }
            _ => self.give_up(access.address),
        }
    }

    fn survey(&mut self, function: &Function) {
        let counts = definitions(function);
        for instruction in function.instructions() {
            if let Op::Index {
                to,
                base: base @ Operand::Object(_),
                index: Operand::Int(offset),
                scale: 1,
                ..
            } = instruction.op
                && counts[to.index()] == 1
            {
                self.addresses[to.index()] = self.locate(base).map(|(object, _)| (object, offset));
            }
        }
        for block in &function.blocks {
            for instruction in &block.instructions {
                match &instruction.op {
                    Op::Index { to, .. } if self.addresses[to.index()].is_some() => {}
                    Op::Load { to, access } => {
                        self.note(access, to.len());
                        self.read.extend(self.locate(access.address).map(|it| it.0));
                    }
                    Op::Store { values, access } => {
                        self.note(access, values.len());
                        values.iter().for_each(|&value| self.give_up(value));
                    }
                    Op::Copy { to, from, bytes } => {
                        let [to, from] = [to, from].map(|access| self.locate(access.address));
                        self.read.extend(from.map(|it| it.0));
                        self.copies.push((to, from, *bytes as i64));
                    }
                    Op::Zero { .. } => {}
                    op => op.for_each_input(|&operand| self.give_up(operand)),
                }
            }
            block.terminator.input().into_iter().for_each(|operand| self.give_up(operand));
        }
    }

    fn fields_in(&self, (object, start): Location, bytes: i64) -> Vec<(i64, Type)> {
        let inside = self.fields.range((object, start)..(object, start.saturating_add(bytes)));
        inside.map(|(&(_, offset), &ty)| (offset - start, ty)).collect()
    }

    /// The two ends of a copy have the same fields. One with other memory keeps its width, and so its temporary,
    /// unless nothing reads that.
    fn follow_copies(&mut self) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (to, from, bytes) in self.copies.clone() {
                match [to, from].map(|end| end.filter(|it| self.candidates.contains(&it.0))) {
                    [Some(to), Some(from)] => {
                        for (source, target) in [(from, to), (to, from)] {
                            for (offset, ty) in self.fields_in(source, bytes) {
                                has_changed |= self.add_field((target.0, target.1 + offset), ty);
                            }
                        }
                    }
                    [Some((object, _)), None] if !self.read.contains(&object) => {}
                    [Some((object, _)), None] | [None, Some((object, _))] => {
                        has_changed |= self.candidates.remove(&object)
                    }
                    [None, None] => {}
                }
            }
        }
    }

    fn rewrite(&self, function: &mut Function) {
        let mut registers = BTreeMap::new();
        for (&location, &ty) in self.fields.iter().filter(|(it, _)| self.candidates.contains(&it.0))
        {
            registers.insert(location, Register::new(function.registers.len()));
            function.registers.push(RegisterInfo { ty, name: None });
        }
        for block in &mut function.blocks {
            for Instruction { op, site } in std::mem::take(&mut block.instructions) {
                let mut emit = |op| block.instructions.push(Instruction { op, site });
                match &op {
                    Op::Load { to, access } if let Some(at) = self.locate(access.address) => {
                        emit(Op::Move { to: to[0], from: registers[&at].into() })
                    }
                    Op::Store { values, access } if let Some(at) = self.locate(access.address) => {
                        emit(Op::Move { to: registers[&at], from: values[0] })
                    }
                    Op::Zero { to, bytes } if let Some(at) = self.locate(to.address) => {
                        for (offset, ty) in self.fields_in(at, *bytes as i64) {
                            emit(Op::Move {
                                to: registers[&(at.0, at.1 + offset)],
                                from: zero(ty),
                            });
                        }
                    }
                    Op::Copy { to, from, bytes } if let Some(at) = self.locate(to.address) => {
                        let Some(source) = self.locate(from.address) else { continue };
                        for (offset, _) in self.fields_in(at, *bytes as i64) {
                            let from = registers[&(source.0, source.1 + offset)].into();
                            emit(Op::Move { to: registers[&(at.0, at.1 + offset)], from });
                        }
                    }
                    _ => emit(op),
                }
            }
        }
    }
}
