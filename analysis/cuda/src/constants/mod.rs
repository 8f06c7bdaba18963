//! Constant evaluation. Lowering folds operators as it goes; whatever else must be constant is lowered
//! like any code and then run, so that C++ is given its meaning in one place.

pub mod interpreter;

pub use gpulint_ir::fold::{extend, fold_binary, fold_convert, fold_unary, zero};
use gpulint_ir::{FunctionId, Name, ObjectId, Operand, SiteId, Type, index_type};
use gpulint_syntax::ast::{Expr, Specifiers};
use rustc_hash::FxHashMap;

use crate::context::{Context, NO_SITE};
use crate::lower::{Value, ValueKind};
use crate::types::Ty;

index_type!(pub ImageId);

impl ImageId {
    /// The image of every class without data.
    pub const EMPTY: Self = Self(0);
}

type Cells = Vec<(u64, Type, Operand)>;

/// The contents of a constant struct or array.
#[derive(Clone)]
pub struct ConstantImage {
    pub name: Name,
    pub site: SiteId,
    pub ty: Ty,
    /// Scalars by their offset, in order. Bytes that none covers are zero.
    pub cells: Cells,
    /// The static object that holds it, if the user gave it a place.
    pub home: Option<ObjectId>,
}

impl ConstantImage {
    pub fn new(ty: Ty, cells: Cells) -> Self {
        Self { name: Name::default(), site: NO_SITE, ty, cells, home: None }
    }

    pub fn read(&self, offset: u64, ty: Type) -> Operand {
        let first = self.cells.partition_point(|cell| cell.0 + u64::from(cell.1.bytes()) <= offset);
        let end = offset.saturating_add(ty.bytes().into());
        let cells = self.cells[first..].iter().take_while(|cell| cell.0 < end);
        let cells = cells.map(|&(start, ty, value)| (start.wrapping_sub(offset) as i64, ty, value));
        join(cells, ty).unwrap_or(Operand::Unknown)
    }
}

/// The scalar that some cells make, given by their offsets from it. Each overlaps it, and other
/// bytes are zero. Only integers are cut and joined.
fn join(cells: impl Iterator<Item = (i64, Type, Operand)>, ty: Type) -> Option<Operand> {
    let mut bits = 0;
    for (offset, own, value) in cells {
        let part = match value {
            _ if offset == 0 && own == ty => return Some(value),
            Operand::Int(part) if !ty.is_float() => extend(part, own, false),
            _ => return None,
        };
        bits |=
            if offset < 0 { ((part as u64) >> (-8 * offset)) as i64 } else { part << (8 * offset) };
    }
    Some(if bits == 0 { zero(ty) } else { Operand::Int(extend(bits, ty, true)) })
}

/// An argument of a call that is folded.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Scalar(Ty, Operand),
    Image(Ty, ImageId, u64),
}

pub struct Constants {
    pub images: Vec<ConstantImage>,
    /// The object that stands for every string literal.
    pub string: Option<ObjectId>,
    calls: FxHashMap<(FunctionId, Vec<Key>), Option<Value>>,
    canonical: FxHashMap<(Ty, Cells), ImageId>,
}

impl Default for Constants {
    fn default() -> Self {
        let images = vec![ConstantImage::new(Ty::VOID, Vec::new())];
        Self { images, string: None, calls: FxHashMap::default(), canonical: FxHashMap::default() }
    }
}

impl Constants {
    pub fn add(&mut self, image: ConstantImage) -> ImageId {
        self.images.push(image);
        ImageId::new(self.images.len() - 1)
    }

    /// The one image of all objects of a type that equal these bytes.
    pub fn canonical(&mut self, ty: Ty, image: ImageId, bytes: std::ops::Range<u64>) -> ImageId {
        let cells = self.images[image.index()].cells.iter();
        let cells = cells.filter(|cell| bytes.contains(&cell.0));
        let cells: Cells =
            cells.map(|&(offset, ty, value)| (offset - bytes.start, ty, value)).collect();
        *self.canonical.entry((ty, cells)).or_insert_with_key(|(_, cells)| {
            self.images.push(ConstantImage::new(ty, cells.clone()));
            ImageId::new(self.images.len() - 1)
        })
    }
}

impl<'a> Context<'a> {
    pub fn constant_integer(&mut self, expression: &'a Expr) -> Option<i64> {
        self.value_argument(expression).as_integer()
    }

    /// The result of calling a `constexpr` function, if its arguments are constant and so is the call.
    pub fn fold_call(
        &mut self,
        function: FunctionId,
        object: Option<&Value>,
        values: &[Value],
    ) -> Option<Value> {
        if !self.functions.declaration(function).specifiers.has(Specifiers::CONSTEXPR)
            || self.functions[function].result.is(Ty::VOID)
        {
            return None;
        }
        let mut constants = Vec::new();
        let mut keys = Vec::new();
        for value in object.into_iter().chain(values) {
            let value = match self.is_empty_class(value.ty) {
                true => Value::empty(value.ty),
                false => self.single_function(value.clone()),
            };
            keys.push(match value.kind {
                ValueKind::Constant(image, offset) => Key::Image(value.ty, image, offset),
                ValueKind::Scalar(operand) if value.is_constant() => Key::Scalar(value.ty, operand),
                _ => return None,
            });
            constants.push(value);
        }
        let key = (function, keys);
        if let Some(known) = self.constants.calls.get(&key) {
            return known.clone();
        }
        let result = self.scratch(|this| {
            let (object, values) = constants.split_at(object.iter().len());
            let result = this.unfolded_call(function, object.first(), values);
            this.evaluate(result)
        });
        let result = result.map(|value| value.at(NO_SITE));
        self.constants.calls.insert(key, result.clone());
        result
    }

    /// A scalar value, with a constant cut to the width of its type.
    pub fn scalar(&self, ty: Ty, operand: Operand) -> Value {
        match operand {
            Operand::Int(bits) => {
                Value::integer(ty, extend(bits, self.types.ir(ty), self.types.is_signed(ty)))
            }
            _ => Value::scalar(ty, operand),
        }
    }
}
