//! What an [`Op::Compute`](crate::Op::Compute) is.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ComputeClass {
    /// About one instruction: `fmaf`, `__hadd2`, `prmt`, a conversion.
    Simple,
    /// A library routine of many instructions: `sinf`, `pow`, `curand_normal`.
    Library,
    /// `mma`, `wgmma`, `tcgen05.mma`, MFMA. Results differ between lanes.
    TensorCore,
    /// Reads state that is not an input, so results may differ between lanes: textures, clocks.
    Opaque,
}

/// The functions that some analysis tells from the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    #[default]
    Other,
    Ceil,
    Floor,
    /// To the nearest integer, with ties away from zero.
    Round,
    /// To the nearest integer, with ties to the even one.
    Rint,
    Trunc,
    Abs,
    Min,
    Max,
    Sin,
    Cos,
    Sqrt,
    Log,
    Log2,
    Pow,
    Rsqrt,
    /// This and the next five stand for the functions that cost about the same, too.
    Exp,
    Tanh,
    Erf,
    Divide,
    FastDivide,
    FastExp,
    /// One instruction of the special-function unit, after scaling: `__sinf`, `ex2.approx`.
    Approximate,
    /// `mma` of this many multiply-adds for each lane, scaled to 16-bit operands.
    MatrixProduct(u16),
    /// The same for `wgmma`, which keeps the tensor cores busy but is one instruction.
    GroupProduct(u16),
    /// `__fmul_rn`, `__hmul2`.
    Multiply,
    /// `fmaf`, `__hfma2`.
    MultiplyAdd,
    /// `__dp4a`.
    DotProduct,
}

impl Intrinsic {
    /// The result, for the functions that launch shapes and indices are computed with.
    pub fn apply(self, arguments: &[f64]) -> Option<f64> {
        Some(match (self, arguments) {
            (Self::Ceil, [x]) => x.ceil(),
            (Self::Floor, [x]) => x.floor(),
            (Self::Round, [x]) => x.round(),
            (Self::Rint, [x]) => x.round_ties_even(),
            (Self::Trunc, [x]) => x.trunc(),
            (Self::Abs, [x]) => x.abs(),
            (Self::Min, [x, y]) => x.min(*y),
            (Self::Max, [x, y]) => x.max(*y),
            (Self::Sin, [x]) => x.sin(),
            (Self::Cos, [x]) => x.cos(),
            (Self::Sqrt, [x]) => x.sqrt(),
            (Self::Log, [x]) => x.ln(),
            (Self::Log2, [x]) => x.log2(),
            (Self::Pow, [x, y]) => x.powf(*y),
            (Self::MultiplyAdd, [x, y, z]) => x.mul_add(*y, *z),
            _ => return None,
        })
    }

    /// Whether it multiplies its first inputs.
    pub fn is_product(self) -> bool {
        matches!(self, Self::Multiply | Self::MultiplyAdd | Self::DotProduct)
    }
}
