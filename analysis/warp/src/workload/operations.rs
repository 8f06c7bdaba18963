//! What each operation of the IR costs once it is compiled, and the totals for each place.

use std::collections::BTreeMap;

use gpulint_hardware::{Effort, Expansion, Pipe, Target};
use gpulint_ir::{BinaryOp, ComputeClass, Intrinsic, Type, UnaryOp};
use rustc_hash::FxHashMap;

use super::chain::Chain;
use super::select::Selected;
use super::weights::Weights;
use super::{Activity, OperationWork, SharedPlace};
use crate::hazards::WARPGROUP_THREADS;
use crate::trace::{At, Trace};

/// The multiply-adds for each lane in one unit of [`Pipe::Tensor`], and in any tile of `wmma`.
const TENSOR_UNIT: f64 = 64.0;
const WMMA_TILE: f64 = 128.0;

#[derive(Clone, Copy, Default)]
pub(super) struct OperationCost {
    pub effort: Effort,
    pub flops: f64,
    /// See [`OperationWork`]. They are rare, and kept small.
    pub single: Option<Cheaper>,
    pub simplified: Option<Cheaper>,
}

#[derive(Clone, Copy)]
pub(super) enum Cheaper {
    Instructions(Pipe, u8),
    Expanded(Expansion),
}

impl Cheaper {
    fn effort(self) -> Effort {
        match self {
            Self::Instructions(pipe, count) => Effort::of(pipe, count.into()),
            Self::Expanded(expansion) => expansion.effort(false),
        }
    }
}

impl From<Effort> for OperationCost {
    fn from(effort: Effort) -> Self {
        Self { effort, ..Self::default() }
    }
}

pub(super) fn instructions(pipe: Pipe, count: f64) -> OperationCost {
    Effort::of(pipe, count).into()
}

/// What the costs depend on.
#[derive(Clone, Copy)]
pub(super) struct Costs {
    pub target: Target,
    pub is_fast_math: bool,
}

impl Costs {
    pub fn arithmetic(self, ty: Type, flops: f64) -> OperationCost {
        let single = (ty == Type::F64).then_some(Cheaper::Instructions(Pipe::Fp32, 1));
        let pipe = if ty == Type::F64 { Pipe::Fp64 } else { Pipe::Fp32 };
        OperationCost { flops, single, ..instructions(pipe, 1.0) }
    }

    fn expanded(self, expansion: Expansion, ty: Type) -> OperationCost {
        let is_double = ty == Type::F64;
        let single = if self.is_fast_math { expansion.fast() } else { expansion };
        OperationCost {
            effort: if is_double { expansion.effort(true) } else { single.effort(false) },
            flops: f64::from(ty.is_float()),
            single: is_double.then_some(Cheaper::Expanded(single)),
            simplified: match expansion {
                Expansion::Pow => Some(Cheaper::Instructions(Pipe::Fp32, 2)),
                Expansion::Divide => Some(Cheaper::Instructions(Pipe::Fp32, 1)),
                Expansion::Sqrt => Some(Cheaper::Expanded(Expansion::Rsqrt)),
                Expansion::IntegerDivide | Expansion::RepeatedDivide | Expansion::WideDivide => {
                    Some(Cheaper::Instructions(Pipe::Other, 3))
                }
                _ => None,
            },
        }
    }

    /// `None` where it is a modifier of the next instruction.
    pub fn unary(self, op: UnaryOp, ty: Type) -> Option<OperationCost> {
        match op {
            UnaryOp::Negate | UnaryOp::Not => None,
            UnaryOp::Abs => (!ty.is_float()).then(|| instructions(Pipe::Logic, 1.0)),
            _ => Some(instructions(Pipe::Sfu, words(ty))),
        }
    }

    pub fn binary(self, op: BinaryOp, ty: Type) -> OperationCost {
        match op {
            BinaryOp::Div if ty.is_float() => self.expanded(Expansion::Divide, ty),
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul if ty.is_float() => {
                self.arithmetic(ty, 1.0)
            }
            _ if ty == Type::F64 => self.arithmetic(ty, 0.0),
            BinaryOp::Add | BinaryOp::Sub => instructions(Pipe::Other, words(ty)),
            BinaryOp::Mul | BinaryOp::MulHigh => {
                instructions(Pipe::Multiply, 2.0 * words(ty) - 1.0)
            }
            _ => instructions(Pipe::Logic, words(ty)),
        }
    }

    /// Of integers. A divisor that `is_repeated` has its reciprocal computed already.
    pub fn quotient(
        self,
        ty: Type,
        signed: bool,
        divisor: Option<i64>,
        is_repeated: bool,
    ) -> OperationCost {
        match divisor.map(i64::unsigned_abs) {
            Some(divisor) if divisor.is_power_of_two() => {
                instructions(Pipe::Logic, if signed { 3.0 } else { 1.0 })
            }
            Some(_) => (Effort::of(Pipe::Multiply, words(ty).powi(2))
                + Effort::of(Pipe::Logic, 1.0 + f64::from(signed)))
            .into(),
            None if ty.bytes() > 4 => self.expanded(Expansion::WideDivide, ty),
            None if is_repeated => self.expanded(Expansion::RepeatedDivide, ty),
            None => self.expanded(Expansion::IntegerDivide, ty),
        }
    }

    /// `None` between integers, which an instruction widens or narrows as it reads them.
    pub fn conversion(self, from: Type, to: Type) -> Option<OperationCost> {
        match (from, to) {
            _ if from == to || !(from.is_float() || to.is_float()) => None,
            (Type::F64, _) | (_, Type::F64) => {
                let pipe =
                    if self.target.throughput().has_fast_fp64() { Pipe::Sfu } else { Pipe::Fp64 };
                let single =
                    Cheaper::Instructions(Pipe::Other, (!from.is_float() || !to.is_float()).into());
                Some(OperationCost { single: Some(single), ..instructions(pipe, 1.0) })
            }
            (Type::I32 | Type::Bool, _) | (_, Type::Bool) => Some(instructions(Pipe::Logic, 1.0)),
            _ if from.is_float() && to.is_float() => Some(instructions(Pipe::Other, 1.0)),
            _ => Some(instructions(Pipe::Sfu, 1.0)),
        }
    }

    /// `ty` is that of its first result, and `bytes` are those of all.
    pub fn compute(
        self,
        intrinsic: Intrinsic,
        class: ComputeClass,
        ty: Type,
        bytes: u32,
    ) -> OperationCost {
        let expansion = match (intrinsic, class) {
            (Intrinsic::MatrixProduct(products), _) => {
                return instructions(Pipe::Tensor, f64::from(products) / TENSOR_UNIT);
            }
            // The warpgroup's four warps each keep one of the four tensor cores busy.
            (Intrinsic::GroupProduct(products), _) => {
                let cycles = f64::from(products) * WARPGROUP_THREADS as f64
                    / f64::from(self.target.throughput().tensor);
                return Effort::of(Pipe::Other, 1.0).taking(cycles).into();
            }
            (_, ComputeClass::TensorCore) => {
                return instructions(Pipe::Tensor, WMMA_TILE / TENSOR_UNIT);
            }
            (Intrinsic::Sin | Intrinsic::Cos, _) => Expansion::Sin,
            (Intrinsic::Log | Intrinsic::Log2, _) => Expansion::Log,
            (Intrinsic::Sqrt, _) => Expansion::Sqrt,
            (Intrinsic::Rsqrt, _) => Expansion::Rsqrt,
            (Intrinsic::Pow, _) => Expansion::Pow,
            (Intrinsic::Exp, _) => Expansion::Exp,
            (Intrinsic::Tanh, _) => Expansion::Tanh,
            (Intrinsic::Erf, _) => Expansion::Erf,
            (Intrinsic::Divide, _) => Expansion::Divide,
            (Intrinsic::FastDivide, _) => Expansion::FastDivide,
            (Intrinsic::FastExp, _) => Expansion::FastExp,
            (Intrinsic::Approximate, _) => Expansion::FastSin,
            (_, ComputeClass::Library) => Expansion::Atan,
            (
                Intrinsic::Ceil
                | Intrinsic::Floor
                | Intrinsic::Round
                | Intrinsic::Rint
                | Intrinsic::Trunc,
                _,
            ) => return instructions(Pipe::Sfu, 1.0),
            (Intrinsic::Abs, _) => return OperationCost::default(),
            (Intrinsic::Min | Intrinsic::Max, _) => return self.binary(BinaryOp::Min, ty),
            (Intrinsic::DotProduct, _) => return instructions(Pipe::Multiply, 1.0),
            (Intrinsic::MultiplyAdd, _) => {
                return self.arithmetic(ty, f64::from(2 * bytes / ty.bytes()));
            }
            _ if ty.is_float() => return self.arithmetic(ty, 1.0),
            _ => return instructions(Pipe::Logic, 1.0),
        };
        self.expanded(expansion, ty)
    }
}

pub(super) fn words(ty: Type) -> f64 {
    ty.bytes().div_ceil(4).into()
}

/// Builds each place once.
#[derive(Default)]
pub(super) struct Places(FxHashMap<At, SharedPlace>);

impl Places {
    pub fn get(&mut self, trace: &Trace, at: At) -> SharedPlace {
        self.0.entry(at).or_insert_with(|| trace.place(at).into()).clone()
    }
}

/// The work of each place, and the floating-point operations of all.
pub(super) fn gather(
    trace: &Trace,
    weights: &Weights,
    code: &Selected,
    chain: &Chain,
    places: &mut Places,
) -> (Vec<OperationWork>, f64) {
    #[derive(Default)]
    struct Sums {
        efforts: [Effort; 3],
        has_cheaper: [bool; 2],
        shuffles: f64,
        threads: f64,
    }
    let (mut sums, mut flops) = (BTreeMap::<_, Sums>::new(), 0.0);
    for &index in &code.order {
        let node = &code.nodes[index as usize];
        let (event, cost) = (&trace.events[node.event], &node.cost);
        let (times, threads) = (
            node.times * weights.warps(event.mask),
            node.times * weights.threads(trace, node.event),
        );
        let sums = sums.entry((event.at, node.split_by)).or_default();
        let forms = [None, cost.single, cost.simplified]
            .map(|form| form.map_or(cost.effort, Cheaper::effort));
        for (sum, form) in sums.efforts.iter_mut().zip(forms) {
            let share =
                if cost.effort.cycles > 0.0 { form.cycles / cost.effort.cycles } else { 1.0 };
            *sum = *sum
                + Effort { mix: form.mix * times, cycles: chain.cycles[index as usize] * share };
        }
        sums.has_cheaper = [
            sums.has_cheaper[0] || cost.single.is_some(),
            sums.has_cheaper[1] || cost.simplified.is_some(),
        ];
        sums.shuffles += times * node.shuffles();
        sums.threads += threads * cost.effort.mix.total();
        flops += threads * cost.flops;
    }
    let work = sums.into_iter().filter(|(_, sums)| sums.efforts[0].mix.total() > 0.0).map(
        |((at, split_by), sums)| {
            let [effort, single, simplified] = sums.efforts;
            let lanes = sums.threads / effort.mix.total() / trace.vectors.warp_size as f64;
            OperationWork {
                place: places.get(trace, at),
                effort,
                single: sums.has_cheaper[0].then_some(single),
                simplified: sums.has_cheaper[1].then_some(simplified),
                shuffles: sums.shuffles,
                activity: Activity { lanes, split_by: split_by.map(|at| places.get(trace, at)) },
            }
        },
    );
    (work.collect(), flops)
}
