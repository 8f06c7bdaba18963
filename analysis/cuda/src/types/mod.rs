//! Types, interned so that a [`Ty`] is a small value that compares by identity.

mod classes;
mod display;
mod enums;
mod identity;
mod layout;
mod parts;
mod resolve;

use std::rc::Rc;

pub use classes::{ClassId, Classes};
pub use display::path_name;
pub use enums::{EnumId, Enums};
use gpulint_ir::Type;
use gpulint_syntax::Symbol;
pub use layout::{BitField, FieldLayout};
use rustc_hash::FxHashMap;

use crate::templates::ResolvedArgument;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    id: u32,
    pub is_const: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    /// An entry of [`ARITHMETIC`].
    Arithmetic(&'static Arithmetic),
    Null,
    Pointer(Ty),
    Reference {
        target: Ty,
        is_rvalue: bool,
    },
    /// An array has the qualifiers of its element.
    Array(Ty, Length),
    /// The result and the parameters.
    Function(Ty, Rc<[ResolvedArgument]>),
    Class(ClassId),
    Enum(EnumId),
    /// A type that was named but not found. Its values are kept as 64 bits of unknown meaning.
    Unknown(Symbol),
    /// In a pattern, a type to deduce.
    Placeholder(u32),
    /// In a pattern, a template with arguments to deduce.
    Specialization(Rc<ResolvedArgument>, Rc<[ResolvedArgument]>),
    /// In a pattern, a type that depends on placeholders but tells nothing about them.
    Dependent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Known(u64),
    /// `a[]`, or a bound that is no constant.
    Unknown,
    Placeholder(u32),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Arithmetic {
    pub name: &'static str,
    pub ir: Type,
    pub is_signed: bool,
}

/// Declares the arithmetic types, each integer before those of higher rank.
macro_rules! arithmetic_types {
    ($($constant:ident $name:literal $ir:ident $signed:literal,)*) => {
        static ARITHMETIC: &[Arithmetic] =
            &[$(Arithmetic { name: $name, ir: Type::$ir, is_signed: $signed }),*];

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant,)* End }

        impl Ty {
            $(pub const $constant: Self = Self::with_id(Position::$constant as u32);)*
        }
    };
}

arithmetic_types! {
    BOOL "bool" Bool false,
    CHAR "char" I8 true,
    SIGNED_CHAR "signed char" I8 true,
    UNSIGNED_CHAR "unsigned char" I8 false,
    SHORT "short" I16 true,
    UNSIGNED_SHORT "unsigned short" I16 false,
    INT "int" I32 true,
    UNSIGNED "unsigned int" I32 false,
    LONG "long" I64 true,
    LONG_LONG "long long" I64 true,
    SIZE "unsigned long" I64 false,
    UNSIGNED_LONG_LONG "unsigned long long" I64 false,
    FP8_E4M3 "__nv_fp8_e4m3" F8 true,
    FP8_E5M2 "__nv_fp8_e5m2" F8 true,
    FP8_E8M0 "__nv_fp8_e8m0" F8 true,
    HALF "__half" F16 true,
    BFLOAT16 "__nv_bfloat16" F16 true,
    FLOAT "float" F32 true,
    DOUBLE "double" F64 true,
}

/// The placeholder that `auto` stands for.
pub const AUTO_PLACEHOLDER: u32 = 0;

impl Ty {
    pub const VOID: Self = Self::with_id(Position::End as u32);
    pub const NULL: Self = Self::with_id(Self::VOID.id + 1);
    pub const DEPENDENT: Self = Self::with_id(Self::VOID.id + 2);
    pub const AUTO: Self = Self::with_id(Self::VOID.id + 3);
    /// The type of an expression that was not understood.
    pub const UNKNOWN: Self = Self::with_id(Self::VOID.id + 4);
    /// The type of arithmetic on unknown types: no more is known than that it is one number.
    pub const NUMBER: Self = Self::with_id(Self::VOID.id + 5);

    const fn with_id(id: u32) -> Self {
        Self { id, is_const: false, is_volatile: false }
    }

    /// The toolkit's class of this name that is treated as a built-in floating-point type.
    pub fn narrow_float(name: &str) -> Option<Self> {
        let narrow = [Self::FP8_E4M3, Self::FP8_E5M2, Self::FP8_E8M0, Self::HALF, Self::BFLOAT16];
        narrow.into_iter().find(|ty| ARITHMETIC[ty.id as usize].name == name)
    }

    pub fn unqualified(self) -> Self {
        Self::with_id(self.id)
    }

    pub fn is(self, other: Self) -> bool {
        self.id == other.id
    }

    pub fn as_const(self) -> Self {
        Self { is_const: true, ..self }
    }

    pub fn is_integer(self) -> bool {
        self.id <= Self::UNSIGNED_LONG_LONG.id
    }

    pub fn is_float(self) -> bool {
        (Self::FP8_E4M3.id..=Self::DOUBLE.id).contains(&self.id)
    }

    pub fn is_narrow_float(self) -> bool {
        self.is_float() && self.id < Self::FLOAT.id
    }

    pub fn is_arithmetic(self) -> bool {
        self.id <= Self::DOUBLE.id
    }

    /// Of two promoted arithmetic types, the one that the usual conversions give.
    pub fn wider(self, other: Self) -> Self {
        Self::with_id(self.id.max(other.id))
    }

    /// Whether it has every qualifier of `other`.
    pub fn is_as_qualified_as(self, other: Self) -> bool {
        self.is_const >= other.is_const && self.is_volatile >= other.is_volatile
    }
}

pub struct Types {
    /// Each kind, and whether it holds a placeholder.
    kinds: Vec<(Kind, bool)>,
    ids: FxHashMap<Kind, Ty>,
    /// The type that holds each enumeration's values.
    underlying: FxHashMap<EnumId, Ty>,
    /// The aliases that state an alignment, by their name and what they name.
    aligned_aliases: FxHashMap<(Symbol, Ty), u32>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self {
            kinds: Vec::new(),
            ids: FxHashMap::default(),
            underlying: FxHashMap::default(),
            aligned_aliases: FxHashMap::default(),
        };
        let auto = Kind::Placeholder(AUTO_PLACEHOLDER);
        let [unknown, number] = ["?", "number"].map(|name| Kind::Unknown(Symbol::new(name)));
        let others = [Kind::Void, Kind::Null, Kind::Dependent, auto, unknown, number];
        for kind in ARITHMETIC.iter().map(Kind::Arithmetic).chain(others) {
            types.intern(kind);
        }
        types
    }
}

impl Types {
    pub fn intern(&mut self, kind: Kind) -> Ty {
        if let Some(&ty) = self.ids.get(&kind) {
            return ty;
        }
        let is_dependent = match &kind {
            Kind::Placeholder(_) | Kind::Specialization(..) | Kind::Dependent => true,
            Kind::Array(_, Length::Placeholder(_)) => true,
            Kind::Pointer(inner)
            | Kind::Array(inner, _)
            | Kind::Reference { target: inner, .. } => self.is_dependent(*inner),
            Kind::Function(result, parameters) => {
                self.is_dependent(*result)
                    || parameters.iter().any(|parameter| parameter.is_dependent(self))
            }
            _ => false,
        };
        let ty = Ty::with_id(self.kinds.len() as u32);
        self.kinds.push((kind.clone(), is_dependent));
        self.ids.insert(kind, ty);
        ty
    }

    pub fn kind(&self, ty: Ty) -> Kind {
        self.kind_ref(ty).clone()
    }

    fn kind_ref(&self, ty: Ty) -> &Kind {
        &self.kinds[ty.id as usize].0
    }

    pub fn is_dependent(&self, ty: Ty) -> bool {
        self.kinds[ty.id as usize].1
    }

    pub fn unknown(&mut self, name: &str) -> Ty {
        self.intern(Kind::Unknown(Symbol::new(name)))
    }

    pub fn pointer(&mut self, target: Ty) -> Ty {
        self.intern(Kind::Pointer(self.without_reference(target)))
    }

    /// A reference to a reference collapses.
    pub fn reference(&mut self, target: Ty, is_rvalue: bool) -> Ty {
        match *self.kind_ref(target) {
            Kind::Reference { target, is_rvalue: inner } => {
                self.intern(Kind::Reference { target, is_rvalue: is_rvalue && inner })
            }
            _ => self.intern(Kind::Reference { target, is_rvalue }),
        }
    }

    pub fn array(&mut self, element: Ty, length: Length) -> Ty {
        let array = self.intern(Kind::Array(element.unqualified(), length));
        Ty { id: array.id, ..element }
    }

    /// Adds qualifiers, which references and functions ignore.
    pub fn qualified(&self, ty: Ty, is_const: bool, is_volatile: bool) -> Ty {
        match self.kind_ref(ty) {
            Kind::Reference { .. } | Kind::Function(..) => ty,
            _ => Ty {
                id: ty.id,
                is_const: ty.is_const || is_const,
                is_volatile: ty.is_volatile || is_volatile,
            },
        }
    }

    pub fn qualified_like(&self, ty: Ty, other: Ty) -> Ty {
        self.qualified(ty, other.is_const, other.is_volatile)
    }

    /// The type of a value that was copied from one of type `ty`.
    pub fn decayed(&mut self, ty: Ty) -> Ty {
        let ty = self.without_reference(ty);
        match (self.element(ty), self.kind_ref(ty)) {
            (Some((element, _)), _) => self.pointer(element),
            (_, Kind::Function(..)) => self.pointer(ty),
            _ => ty.unqualified(),
        }
    }

    pub fn referent(&self, ty: Ty) -> Option<Ty> {
        match *self.kind_ref(ty) {
            Kind::Reference { target, .. } => Some(target),
            _ => None,
        }
    }

    pub fn without_reference(&self, ty: Ty) -> Ty {
        self.referent(ty).unwrap_or(ty)
    }

    pub fn is_rvalue_reference(&self, ty: Ty) -> bool {
        matches!(self.kind_ref(ty), Kind::Reference { is_rvalue: true, .. })
    }

    pub fn pointee(&self, ty: Ty) -> Option<Ty> {
        match *self.kind_ref(ty) {
            Kind::Pointer(target) => Some(target),
            _ => None,
        }
    }

    pub fn element(&self, ty: Ty) -> Option<(Ty, Length)> {
        match *self.kind_ref(ty) {
            Kind::Array(element, length) => Some((Ty { id: element.id, ..ty }, length)),
            _ => None,
        }
    }

    /// What is left when every array bound is taken off.
    pub fn innermost(&self, ty: Ty) -> Ty {
        self.element(ty).map_or(ty, |(element, _)| self.innermost(element))
    }

    /// The result and parameters of a function, or of a pointer to one.
    pub fn signature(&self, ty: Ty) -> Option<(Ty, Vec<Ty>)> {
        let Kind::Function(result, parameters) = self.kind_ref(self.pointee(ty).unwrap_or(ty))
        else {
            return None;
        };
        Some((*result, parameters.iter().filter_map(ResolvedArgument::as_type).collect()))
    }

    pub fn class(&self, ty: Ty) -> Option<ClassId> {
        match *self.kind_ref(ty) {
            Kind::Class(class) => Some(class),
            _ => None,
        }
    }

    pub fn is_enum(&self, ty: Ty) -> bool {
        matches!(self.kind_ref(ty), Kind::Enum(_))
    }

    pub fn is_function(&self, ty: Ty) -> bool {
        matches!(self.kind_ref(ty), Kind::Function(..))
    }

    pub fn is_unknown(&self, ty: Ty) -> bool {
        matches!(self.kind_ref(ty), Kind::Unknown(_)) || self.is_dependent(ty)
    }

    /// Whether its values live in memory, never in a register.
    pub fn is_aggregate(&self, ty: Ty) -> bool {
        matches!(self.kind_ref(ty), Kind::Class(_) | Kind::Array(..))
    }

    /// The integer type of an enumeration; any other type itself.
    pub fn underlying(&self, ty: Ty) -> Ty {
        match self.kind_ref(ty) {
            Kind::Enum(id) => self.underlying.get(id).copied().unwrap_or(Ty::INT),
            _ => ty.unqualified(),
        }
    }

    /// The type after the integer promotions.
    pub fn promoted(&self, ty: Ty) -> Ty {
        let ty = self.underlying(ty);
        if ty.is_integer() { ty.wider(Ty::INT) } else { ty }
    }

    /// The type of the register that holds a scalar, or else the address of the value.
    pub fn ir(&self, ty: Ty) -> Type {
        match self.kind_ref(self.underlying(ty)) {
            Kind::Arithmetic(arithmetic) => arithmetic.ir,
            _ if self.is_unknown(ty) => Type::I64,
            _ => Type::Pointer,
        }
    }

    pub fn is_signed(&self, ty: Ty) -> bool {
        match self.kind_ref(self.underlying(ty)) {
            Kind::Arithmetic(arithmetic) => arithmetic.is_signed,
            _ => self.is_unknown(ty),
        }
    }
}
