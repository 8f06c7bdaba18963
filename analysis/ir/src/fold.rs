//! Operators on constant operands. `None` means that the result is no constant.

use crate::{BinaryOp, Integer, Operand, Type, UnaryOp, float_binary};

/// The value of the low bits that `ty` has.
pub fn extend(value: i64, ty: Type, signed: bool) -> i64 {
    let unused = 64 - 8 * ty.bytes();
    match ty {
        Type::Bool => value & 1,
        _ if signed => value << unused >> unused,
        _ => ((value as u64) << unused >> unused) as i64,
    }
}

pub fn zero(ty: Type) -> Operand {
    if ty.is_float() { Operand::float(0.0) } else { Operand::Int(0) }
}

fn wide(value: i64, ty: Type, signed: bool) -> i128 {
    let value = extend(value, ty, signed);
    if signed { value.into() } else { (value as u64).into() }
}

fn rounded(value: f64, ty: Type) -> Operand {
    Operand::float(if ty == Type::F64 { value } else { f64::from(value as f32) })
}

pub fn fold_binary(
    op: BinaryOp,
    ty: Type,
    signed: bool,
    left: Operand,
    right: Operand,
) -> Option<Operand> {
    let is_address = |operand| {
        matches!(
            operand,
            Operand::Object(_) | Operand::Function(_) | Operand::Kernel(_) | Operand::Int(0)
        )
    };
    match (left, right) {
        (Operand::Int(left), Operand::Int(right)) => fold_integers(op, ty, signed, left, right),
        (Operand::Float(left), Operand::Float(right)) => {
            let result = float_binary(op, f64::from_bits(left), f64::from_bits(right))?;
            Some(if op.is_comparison() { Operand::Int(result as i64) } else { rounded(result, ty) })
        }
        _ if matches!(op, BinaryOp::Eq | BinaryOp::Ne) && is_address(left) && is_address(right) => {
            Some(Operand::Int(((left == right) == (op == BinaryOp::Eq)).into()))
        }
        _ => None,
    }
}

fn fold_integers(op: BinaryOp, ty: Type, signed: bool, left: i64, right: i64) -> Option<Operand> {
    let integer = Integer::exact(ty, signed);
    let is_undefined = match op {
        BinaryOp::Div | BinaryOp::Rem => integer.wrap(right) == 0,
        BinaryOp::Shl | BinaryOp::Shr => !(0..integer.bits().into()).contains(&right),
        _ => false,
    };
    let result = integer.binary(op, integer.wrap(left), integer.wrap(right));
    (!is_undefined).then(|| Operand::Int(extend(result, ty, signed)))
}

pub fn fold_unary(op: UnaryOp, ty: Type, operand: Operand) -> Option<Operand> {
    let value = match (op, operand) {
        (UnaryOp::Negate, Operand::Float(bits)) => {
            return Some(Operand::float(-f64::from_bits(bits)));
        }
        (UnaryOp::Abs, Operand::Float(bits)) => {
            return Some(Operand::float(f64::from_bits(bits).abs()));
        }
        (_, Operand::Int(value)) => value,
        _ => return None,
    };
    let integer = Integer::exact(ty, true);
    Some(Operand::Int(integer.unary(op, integer.wrap(value))))
}

/// `signed` describes the source if that is an integer, else the result.
pub fn fold_convert(operand: Operand, from: Type, to: Type, signed: bool) -> Option<Operand> {
    Some(match operand {
        Operand::Int(value) if to.is_float() => rounded(wide(value, from, signed) as f64, to),
        Operand::Int(value) => Operand::Int(extend(value, from, signed)),
        Operand::Float(bits) if to.is_float() => rounded(f64::from_bits(bits), to),
        Operand::Float(bits) if signed => Operand::Int(f64::from_bits(bits) as i64),
        Operand::Float(bits) => Operand::Int(f64::from_bits(bits) as u64 as i64),
        _ => return None,
    })
}
