//! Enumerations and the values of their enumerators.

use std::ops::Index;

use gpulint_ir::{Operand, index_type};
use gpulint_syntax::ast::{self, TokenRange};
use gpulint_syntax::{Symbol, name};
use rustc_hash::FxHashMap;

use super::{Kind, Ty};
use crate::context::Context;
use crate::lower::Value;
use crate::names::{Entity, Scope};

index_type!(pub EnumId);

pub struct Enumeration {
    pub name: Symbol,
    pub ty: Ty,
    pub outer: Scope,
    pub is_scoped: bool,
    /// `None` for a value that could not be worked out.
    pub enumerators: Vec<(Symbol, Option<i64>)>,
}

#[derive(Default)]
pub struct Enums {
    all: Vec<Enumeration>,
    declared: FxHashMap<(Scope, TokenRange), EnumId>,
}

impl Index<EnumId> for Enums {
    type Output = Enumeration;

    fn index(&self, id: EnumId) -> &Enumeration {
        &self.all[id.index()]
    }
}

impl<'a> Context<'a> {
    pub fn declare_enum(&mut self, syntax: &'a ast::Enum) -> EnumId {
        let outer = self.scope;
        if let Some(&id) = self.enums.declared.get(&(outer, syntax.range)) {
            return id;
        }
        let id = EnumId::new(self.enums.all.len());
        self.enums.declared.insert((outer, syntax.range), id);
        self.enums.all.push(Enumeration {
            name: syntax.name.as_ref().map_or(name!(""), |path| path.last().name),
            ty: self.types.intern(Kind::Enum(id)),
            outer,
            is_scoped: syntax.is_scoped,
            enumerators: Vec::new(),
        });

        let (mut least, mut most) = (0, 0);
        let mut next = Some(0);
        for (identifier, expression) in &syntax.enumerators {
            let value = expression.as_ref().map_or(next, |value| self.constant_integer(value));
            if let Some(value) = value {
                (least, most) = (value.min(least), value.max(most));
                let earlier = Value::scalar(narrowest_for(value, value), Operand::Int(value));
                self.bind(identifier.name, Entity::Value(earlier));
            }
            self.enums.all[id.index()].enumerators.push((identifier.name, value));
            next = value.map(|value| value.wrapping_add(1));
        }
        self.scope = outer;
        let stated = syntax.underlying.as_ref().map(|ty| self.resolve_type(ty).unqualified());
        let underlying = stated.filter(|ty| ty.is_integer()).unwrap_or(narrowest_for(least, most));
        self.types.underlying.insert(id, underlying);
        id
    }

    pub fn enumerator(&self, id: EnumId, name: Symbol) -> Option<Value> {
        let enumeration = &self.enums[id];
        let (_, value) = enumeration.enumerators.iter().find(|(own, _)| *own == name)?;
        Some(Value::scalar(enumeration.ty, Operand::Int((*value)?)))
    }
}

fn narrowest_for(least: i64, most: i64) -> Ty {
    if i32::try_from(least).is_ok() && i32::try_from(most).is_ok() {
        Ty::INT
    } else if u32::try_from(least).is_ok() && u32::try_from(most).is_ok() {
        Ty::UNSIGNED
    } else {
        Ty::LONG
    }
}
