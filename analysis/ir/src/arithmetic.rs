//! The meaning of the operations on one number, for constant folding and for the evaluator.

use crate::{BinaryOp, Type, UnaryOp};

/// How to compute on integers. One is kept sign-extended from its width, and a `bool` as 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    pub ty: Type,
    pub signed: bool,
    /// If false, 32-bit results keep 64 bits. The evaluator's stand-ins are larger than real
    /// arguments, so their products could overflow where the real ones do not.
    pub wraps: bool,
}

impl Integer {
    pub const ADDRESS: Self = Self::exact(Type::I64, true);

    pub const fn exact(ty: Type, signed: bool) -> Self {
        Self { ty, signed, wraps: true }
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.ty.bytes() * 8
    }

    #[inline(always)]
    pub fn wrap(self, value: i64) -> i64 {
        match self.ty {
            Type::Bool => value & 1,
            Type::I8 => value as i8 as i64,
            Type::I16 => value as i16 as i64,
            Type::I32 if self.wraps => value as i32 as i64,
            _ => value,
        }
    }

    /// The number that `value` means with this signedness.
    #[inline(always)]
    pub fn widen(self, value: i64) -> i64 {
        if self.signed || value >= 0 {
            value
        } else {
            value & (u64::MAX >> (64 - self.bits())) as i64
        }
    }

    #[inline(always)]
    fn less(self, left: i64, right: i64) -> bool {
        if self.signed {
            left < right
        } else {
            (self.widen(left) as u64) < self.widen(right) as u64
        }
    }

    #[inline(always)]
    fn divide(self, left: i64, right: i64) -> (i64, i64) {
        let (left, right) = (self.widen(left), self.widen(right));
        if right == 0 {
            (0, 0)
        } else if left >= 0 && right > 0 && right & (right - 1) == 0 {
            (left >> right.trailing_zeros(), left & (right - 1))
        } else if self.signed {
            (left.wrapping_div(right), left.wrapping_rem(right))
        } else {
            ((left as u64 / right as u64) as i64, (left as u64 % right as u64) as i64)
        }
    }

    #[inline(always)]
    pub fn binary(self, op: BinaryOp, left: i64, right: i64) -> i64 {
        // A count of the width or more shifts everything out, as the hardware does.
        let shifts_out = right as u64 >= u64::from(self.bits());
        self.wrap(match op {
            BinaryOp::Add => left.wrapping_add(right),
            BinaryOp::Sub => left.wrapping_sub(right),
            BinaryOp::Mul => left.wrapping_mul(right),
            BinaryOp::MulHigh if self.signed => {
                ((left as i128 * right as i128) >> self.bits()) as i64
            }
            BinaryOp::MulHigh => {
                ((self.widen(left) as u64 as u128 * self.widen(right) as u64 as u128)
                    >> self.bits()) as i64
            }
            BinaryOp::Div => self.divide(left, right).0,
            BinaryOp::Rem => self.divide(left, right).1,
            BinaryOp::And => left & right,
            BinaryOp::Or => left | right,
            BinaryOp::Xor => left ^ right,
            BinaryOp::Shr if self.signed => left >> if shifts_out { 63 } else { right },
            BinaryOp::Shl | BinaryOp::Shr if shifts_out => 0,
            BinaryOp::Shl => left << right,
            BinaryOp::Shr => (self.widen(left) as u64 >> right) as i64,
            BinaryOp::Min | BinaryOp::Max if self.less(left, right) == (op == BinaryOp::Min) => {
                left
            }
            BinaryOp::Min | BinaryOp::Max => right,
            BinaryOp::Eq => (left == right).into(),
            BinaryOp::Ne => (left != right).into(),
            BinaryOp::Lt => self.less(left, right).into(),
            BinaryOp::Le => (!self.less(right, left)).into(),
            BinaryOp::Gt => self.less(right, left).into(),
            BinaryOp::Ge => (!self.less(left, right)).into(),
        })
    }

    #[inline]
    pub fn unary(self, op: UnaryOp, value: i64) -> i64 {
        let spare = 64 - self.bits();
        let top_aligned = (value as u64) << spare;
        self.wrap(match op {
            UnaryOp::Negate => value.wrapping_neg(),
            UnaryOp::Not => !value,
            UnaryOp::Abs => value.wrapping_abs(),
            UnaryOp::PopCount => top_aligned.count_ones().into(),
            UnaryOp::LeadingZeros => top_aligned.leading_zeros().min(self.bits()).into(),
            UnaryOp::FindFirstSet if top_aligned == 0 => 0,
            UnaryOp::FindFirstSet => (value.trailing_zeros() + 1).into(),
            UnaryOp::ReverseBits => top_aligned.reverse_bits() as i64,
        })
    }

    #[inline]
    pub fn convert(self, to: Type, value: i64) -> i64 {
        if to == Type::Bool {
            (value != 0).into()
        } else {
            Self { ty: to, ..self }.wrap(self.widen(value))
        }
    }
}

/// The result of a float operation; a comparison gives 0 or 1.
pub fn float_binary(op: BinaryOp, left: f64, right: f64) -> Option<f64> {
    Some(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div => left / right,
        BinaryOp::Min => left.min(right),
        BinaryOp::Max => left.max(right),
        BinaryOp::Eq => (left == right).into(),
        BinaryOp::Ne => (left != right).into(),
        BinaryOp::Lt => (left < right).into(),
        BinaryOp::Le => (left <= right).into(),
        BinaryOp::Gt => (left > right).into(),
        BinaryOp::Ge => (left >= right).into(),
        _ => return None,
    })
}
