//! The result of an expression, not yet loaded.

use std::rc::Rc;

use gpulint_ir::{Operand, Register, SiteId, Special};
use gpulint_syntax::Symbol;
use gpulint_syntax::ast::Designator;

use crate::constants::ImageId;
use crate::context::NO_SITE;
use crate::functions::Overloads;
use crate::types::{BitField, Ty};

#[derive(Clone, Debug)]
pub struct Value {
    /// Never a reference, but for the storage of a member that is one.
    pub ty: Ty,
    pub kind: ValueKind,
    /// The expression, where its load, store or conversion is placed.
    pub site: SiteId,
    /// The type with which its variable or field was declared, or the reference that a call or a cast gave.
    pub declared: Option<Ty>,
}

#[derive(Clone, Debug)]
pub enum ValueKind {
    Scalar(Operand),
    /// A scalar variable in a register. It moves to memory if its address is ever taken.
    Variable(Register),
    Memory(MemoryPlace),
    /// A constant aggregate, or the part of one from an offset on.
    Constant(ImageId, u64),
    /// `threadIdx` or one of its kin, with the built-in variable for each axis.
    Axes(fn(u8) -> Special),
    Functions(Overloads),
    /// A braced list, which has no type until it initialises something.
    List(Rc<[Element]>),
}

#[derive(Clone, Debug)]
pub struct Element {
    /// The member that a designator names.
    pub member: Option<Symbol>,
    pub value: Value,
    /// What a variable held when the list came to it, if a later element may change it.
    pub held: Option<Operand>,
}

impl Element {
    pub fn plain(value: Value) -> Self {
        Self { member: None, value, held: None }
    }

    /// The value for initialising anything but a reference.
    pub fn by_value(&self) -> Value {
        let Value { ty, site, .. } = self.value;
        self.held.map_or_else(|| self.value.clone(), |held| Value::scalar(ty, held).at(site))
    }

    /// The element `.a.b = value`, as `.a = {.b = value}`. `None` for an array's designator.
    pub fn designated(designators: &[Designator], value: Value) -> Option<Self> {
        let mut names = designators.iter().rev().map(|designator| match designator {
            Designator::Field(name) => Some(*name),
            Designator::Index(_) => None,
        });
        let innermost = Self { member: Some(names.next()??), ..Self::plain(value) };
        names.try_fold(innermost, |inner, name| {
            Some(Self { member: Some(name?), ..Self::plain(Value::list([inner].into())) })
        })
    }
}

/// An address whose constant part is kept apart, so that nested fields cost one instruction.
#[derive(Clone, Copy, Debug)]
pub struct MemoryPlace {
    pub base: Operand,
    pub offset: i64,
    /// What `base` is sure to be a multiple of.
    pub align: u32,
    /// The alignment of the outermost aggregate's type.
    pub enclosing: u32,
    pub bits: Option<BitField>,
    /// It lies in one of this thread's variables.
    pub is_local: bool,
    pub is_rvalue: bool,
}

impl MemoryPlace {
    pub fn new(base: Operand, align: u32) -> Self {
        Self {
            base,
            offset: 0,
            align,
            enclosing: align,
            bits: None,
            is_local: false,
            is_rvalue: false,
        }
    }

    pub fn local(base: Operand, align: u32) -> Self {
        Self { is_local: true, ..Self::new(base, align) }
    }

    /// What the address is sure to be a multiple of after adding any multiple of `step`.
    pub fn alignment(&self, step: i64) -> u32 {
        1 << (self.offset | step | i64::from(self.align)).trailing_zeros()
    }
}

impl Value {
    pub fn new(ty: Ty, kind: ValueKind) -> Self {
        Self { ty, kind, site: NO_SITE, declared: None }
    }

    pub fn scalar(ty: Ty, operand: Operand) -> Self {
        Self::new(ty, ValueKind::Scalar(operand))
    }

    pub fn integer(ty: Ty, value: i64) -> Self {
        Self::scalar(ty, Operand::Int(value))
    }

    pub fn boolean(value: bool) -> Self {
        Self::integer(Ty::BOOL, value.into())
    }

    pub fn void() -> Self {
        Self::scalar(Ty::VOID, Operand::Unknown)
    }

    /// A constant whose value could not be worked out.
    pub fn unevaluated() -> Self {
        Self::scalar(Ty::NUMBER, Operand::Unknown)
    }

    /// An object of a class without data.
    pub fn empty(ty: Ty) -> Self {
        Self::new(ty, ValueKind::Constant(ImageId::EMPTY, 0))
    }

    pub fn memory(ty: Ty, place: MemoryPlace) -> Self {
        Self::new(ty, ValueKind::Memory(place))
    }

    pub fn functions(overloads: Overloads) -> Self {
        Self::new(Ty::UNKNOWN, ValueKind::Functions(overloads))
    }

    pub fn list(elements: Rc<[Element]>) -> Self {
        Self::new(Ty::UNKNOWN, ValueKind::List(elements))
    }

    pub fn at(self, site: SiteId) -> Self {
        Self { site, ..self }
    }

    pub fn with_type(self, ty: Ty) -> Self {
        Self { ty, declared: None, ..self }
    }

    pub fn declared_as(self, declared: impl Into<Option<Ty>>) -> Self {
        Self { declared: declared.into(), ..self }
    }

    pub fn with_category(mut self, is_rvalue: bool) -> Self {
        if let ValueKind::Memory(place) = &mut self.kind {
            place.is_rvalue = is_rvalue;
        }
        self
    }

    /// The operand of a value that is already loaded.
    pub fn operand(&self) -> Operand {
        match self.kind {
            ValueKind::Scalar(operand) => operand,
            _ => Operand::Unknown,
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        match self.operand() {
            Operand::Int(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_lvalue(&self) -> bool {
        match self.kind {
            ValueKind::Variable(_) => true,
            ValueKind::Memory(place) => !place.is_rvalue,
            _ => false,
        }
    }

    pub fn is_local(&self) -> bool {
        !matches!(self.kind, ValueKind::Memory(place) if !place.is_local)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.kind, ValueKind::List(_))
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.kind, ValueKind::Constant(..))
            || !matches!(self.operand(), Operand::Register(_) | Operand::Unknown)
    }
}
