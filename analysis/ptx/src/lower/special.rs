//! Special registers.

use gpulint_ir::Operand::{self, Int};
use gpulint_ir::{BinaryOp, ComputeClass, Feature, Intrinsic, Note, Op, Special, Type, WarpOp};

use super::Body;
use crate::parse::Scalar;
use crate::requirements;

impl Body<'_, '_> {
    /// The value of a name that nothing declares.
    pub(super) fn special(&mut self, name: &str, part: Option<&str>) -> Operand {
        if let Some(availability) = requirements::register_availability(name) {
            self.note(Note::Requires { what: name.into(), availability });
        }
        let axis = ["x", "y", "z"].into_iter().zip(0..).find(|&(axis, _)| Some(axis) == part);
        let which = match (name, axis) {
            ("%tid", Some((_, axis))) => Special::ThreadIndex(axis),
            ("%ntid", Some((_, axis))) => Special::BlockSize(axis),
            ("%ctaid", Some((_, axis))) => Special::BlockIndex(axis),
            ("%nctaid", Some((_, axis))) => Special::GridSize(axis),
            ("%laneid", _) => Special::Lane,
            ("WARP_SZ", _) => return Int(32),
            ("%dynamic_smem_size", _) => Special::DynamicSharedBytes,
            (
                "%smid" | "%nsmid" | "%nwarpid" | "%gridid" | "%total_smem_size"
                | "%aggr_smem_size",
                _,
            ) => Special::UnknownInBlock,
            // This is the slot that the warp occupies, not its place in the block.
            ("%warpid", _) => {
                return self.exchange(Type::I32, WarpOp::Reduce, None, Operand::Unknown);
            }
            _ if name.starts_with("%envreg") || name.starts_with("%reserved_smem") => {
                Special::UnknownInBlock
            }
            _ if name.starts_with('%') && name.contains("cluster") => {
                self.note(Note::Feature(Feature::Clusters));
                match self.cluster_register(name, axis.map(|(_, axis)| axis)) {
                    Some(value) => return value,
                    None => Special::UnknownInBlock,
                }
            }
            _ if name.starts_with("%clock") || name.starts_with("%globaltimer") => {
                let ty =
                    if matches!(name, "%clock64" | "%globaltimer") { Type::I64 } else { Type::I32 };
                let (name, class) = (name.into(), ComputeClass::Opaque);
                return self.builder.define(ty, |to| Op::Compute {
                    intrinsic: Intrinsic::Other,
                    to: vec![to],
                    name,
                    class,
                    inputs: Vec::new(),
                });
            }
            _ => return self.lane_mask(name).unwrap_or(Operand::Unknown),
        };
        self.built_in(which)
    }

    pub(super) fn built_in(&mut self, which: Special) -> Operand {
        self.builder.define(Type::I32, |to| Op::Special { to, which })
    }

    /// Each follows from the block's place in the grid and the size of a cluster.
    fn cluster_register(&mut self, name: &str, axis: Option<u8>) -> Option<Operand> {
        let Some(axis) = axis else {
            let is_rank = match name {
                "%cluster_ctarank" => true,
                "%cluster_nctarank" => false,
                _ => return None,
            };
            let mut whole = Int((!is_rank).into());
            for axis in (0..3).rev() {
                let size = self.built_in(Special::ClusterSize(axis));
                whole = self.binary(BinaryOp::Mul, Scalar::U32, whole, size);
                if is_rank {
                    let own = self.cluster_register("%cluster_ctaid", Some(axis))?;
                    whole = self.binary(BinaryOp::Add, Scalar::U32, whole, own);
                }
            }
            return Some(whole);
        };
        let size = self.built_in(Special::ClusterSize(axis));
        let (op, which) = match name {
            "%cluster_nctaid" => return Some(size),
            "%cluster_ctaid" => (BinaryOp::Rem, Special::BlockIndex(axis)),
            "%clusterid" => (BinaryOp::Div, Special::BlockIndex(axis)),
            "%nclusterid" => (BinaryOp::Div, Special::GridSize(axis)),
            _ => return None,
        };
        let blocks = self.built_in(which);
        Some(self.binary(op, Scalar::U32, blocks, size))
    }

    fn lane_mask(&mut self, name: &str) -> Option<Operand> {
        let (pattern, is_inverted) = match name.strip_prefix("%lanemask_")? {
            "eq" => (1, false),
            "ge" => (-1, false),
            "gt" => (-2, false),
            "lt" => (-1, true),
            "le" => (-2, true),
            _ => return None,
        };
        let lane = self.built_in(Special::Lane);
        let mask = self.binary(BinaryOp::Shl, Scalar::U32, Int(pattern), lane);
        Some(if is_inverted { self.not(Scalar::U32, mask) } else { mask })
    }
}
