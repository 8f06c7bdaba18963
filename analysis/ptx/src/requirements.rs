//! What an instruction asks of the GPU: the targets that have it, and hardware worth reporting.
//!
//! `tests/ptx/requirements.rs` holds all of this to what ptxas accepts.

use gpulint_ir::{Availability, Feature};

use crate::parse::{Expression, Instruction};

const FP8: [&str; 6] = ["e4m3", "e5m2", "e4m3x2", "e5m2x2", "e4m3x4", "e5m2x4"];
const FP6_AND_FP4: [&str; 6] = ["e2m1", "e2m3", "e3m2", "e2m1x2", "e2m3x2", "e3m2x2"];
const HALF: [&str; 2] = ["f16", "f16x2"];
const BFLOAT: [&str; 2] = ["bf16", "bf16x2"];
const FP4_KINDS: [&str; 2] = ["kind::mxf4", "kind::mxf4nvf4"];

/// sm_101 is the name that CUDA 12 has for sm_110.
const BLACKWELL: &[u32] = &[100, 101, 103, 110, 120, 121];
const WITH_TENSOR_MEMORY: &[u32] = &[100, 101, 103, 110];
const DATA_CENTRE_BLACKWELL: &[u32] = &[100, 103];
const CONSUMER_BLACKWELL: &[u32] = &[120, 121];

const fn family(family: &'static [u32]) -> Availability {
    Availability::Suffixed { family, specific: &[] }
}

const fn specific(specific: &'static [u32]) -> Availability {
    Availability::Suffixed { family: &[], specific }
}

/// The targets that have the instruction; `None` if all from sm_70 on do. `last_value` is that of
/// its last operand, if that is constant.
pub(crate) fn availability(
    instruction: &Instruction,
    last_value: Option<i64>,
) -> Option<Availability> {
    if matches!(instruction.opcode, "shfl" | "vote") && !instruction.has("sync") {
        return Some(Availability::Before(70));
    }
    suffixed(instruction, last_value).or_else(|| {
        let by_modifiers = instruction.modifiers.iter().filter_map(|it| modifier_since(it));
        by_modifiers.chain(opcode_since(instruction)).max().map(Availability::Since)
    })
}

/// The same for a special register, such as `%clusterid`.
pub(crate) fn register_availability(name: &str) -> Option<Availability> {
    Some(Availability::Since(match name.strip_prefix('%')? {
        "clusterid"
        | "nclusterid"
        | "cluster_ctaid"
        | "cluster_nctaid"
        | "cluster_ctarank"
        | "cluster_nctarank"
        | "is_explicit_cluster"
        | "aggr_smem_size" => 90,
        name if name.starts_with("reserved_smem_offset") => 80,
        _ => return None,
    }))
}

/// The forms that only `a` or `f` targets have.
fn suffixed(instruction: &Instruction, last_value: Option<i64>) -> Option<Availability> {
    let (has, has_any) = (|one| instruction.has(one), |any: &[&str]| instruction.has_any(any));
    let from_hopper = Availability::Suffixed { family: BLACKWELL, specific: &[90] };
    Some(match instruction.opcode {
        "wgmma" => specific(&[90]),
        "tcgen05" => tensor_memory(instruction),
        "mma" => return narrow_matrix(instruction),
        "cp" if has("tensor") && is_blackwell_tensor_copy(instruction) => {
            family(WITH_TENSOR_MEMORY)
        }
        "setmaxnreg" => from_hopper,
        "tensormap" if has("replace") => match last_value {
            _ if has("swizzle_atomicity") => family(BLACKWELL),
            Some(13..) if has("elemtype") => family(BLACKWELL),
            Some(4) if has("swizzle_mode") => specific(&[103]),
            _ => from_hopper,
        },
        "cvt" if has("rs") => specific(DATA_CENTRE_BLACKWELL),
        "cvt" if has("ue8m0x2") || has_any(&FP6_AND_FP4) => family(BLACKWELL),
        "ldmatrix" | "stmatrix" if has_any(&["m16n16", "m8n16", "m16n8"]) => family(BLACKWELL),
        "clusterlaunchcontrol" if has("multicast::cluster::all") => family(BLACKWELL),
        "redux" if has("f32") => family(DATA_CENTRE_BLACKWELL),
        "multimem" if has_any(&FP8) => {
            Availability::Suffixed { family: WITH_TENSOR_MEMORY, specific: CONSUMER_BLACKWELL }
        }
        _ => return None,
    })
}

fn is_sparse(instruction: &Instruction) -> bool {
    instruction.has_any(&["sp", "sp::ordered_metadata"])
}

fn tensor_memory(instruction: &Instruction) -> Availability {
    let (has, has_any) = (|one| instruction.has(one), |any: &[&str]| instruction.has_any(any));
    // The operand `scale-input-d` follows five others, the metadata of `.sp` and a vector of masks.
    let scalars = instruction.operands.iter().filter(|it| !matches!(it, Expression::Vector(_)));
    let scales_input = has("mma")
        && !has_any(&["ws", "block_scale"])
        && scalars.count() > 5 + usize::from(is_sparse(instruction));
    if has("kind::i8") {
        specific(&[100, 101, 110])
    } else if has_any(&["shift", "scale_vec::1X", "scale_vec::2X", "scale_vec::4X"])
        || (is_sparse(instruction) && has_any(&FP4_KINDS))
    {
        specific(WITH_TENSOR_MEMORY)
    } else if has("red") {
        family(&[101, 103, 110])
    } else if scales_input {
        family(DATA_CENTRE_BLACKWELL)
    } else {
        family(WITH_TENSOR_MEMORY)
    }
}

/// `mma` with block scaling, or with floats of 8 bits or fewer.
fn narrow_matrix(instruction: &Instruction) -> Option<Availability> {
    let (has, has_any) = (|one| instruction.has(one), |any: &[&str]| instruction.has_any(any));
    let is_sparse = is_sparse(instruction);
    if is_sparse && has_any(&FP4_KINDS) {
        Some(specific(CONSUMER_BLACKWELL))
    } else if has("block_scale")
        || has_any(&FP6_AND_FP4)
        || (is_sparse && has_any(&FP8) && has("f16"))
    {
        Some(family(CONSUMER_BLACKWELL))
    } else {
        has("kind::f8f6f4").then_some(family(BLACKWELL))
    }
}

/// Later GPUs keep two of Blackwell's modes, for copies to the block's own shared memory.
fn is_blackwell_tensor_copy(instruction: &Instruction) -> bool {
    instruction.has_any(&["cta_group::1", "cta_group::2", "tile::scatter4", "im2col::w::128"])
        || (instruction.has_any(&["tile::gather4", "im2col::w"]) && !instruction.has("shared::cta"))
}

/// The first compute capability that has the opcode in this form, where that is later than 7.0.
fn opcode_since(instruction: &Instruction) -> Option<u32> {
    let (has, has_any) = (|one| instruction.has(one), |any: &[&str]| instruction.has_any(any));
    let operands = instruction.operands.len();
    Some(match instruction.opcode {
        "cvt" => return conversion_since(instruction),
        "mma" | "wmma" => return matrix_since(instruction),
        "clusterlaunchcontrol" => 100,
        "add" | "sub" | "fma" if has("f32") && has_any(&["f16", "bf16"]) => 100,
        "min" | "max" if operands > 3 => 100,
        "ld" | "st" if has("v8") && has_any(&["b32", "u32", "s32", "f32"]) => 100,
        "ld" | "st" if has("v4") && has_any(&["b64", "u64", "s64", "f64"]) => 100,
        "st" if has("bulk") => 100,
        "st" | "red" if has("async") && has("release") => 100,
        "stmatrix" | "elect" | "griddepcontrol" | "mapa" | "getctarank" | "multimem"
        | "tensormap" => 90,
        "add" | "sub" | "mul" | "set" | "setp" | "tanh" | "ex2" | "atom" | "red"
            if has_any(&BFLOAT) =>
        {
            90
        }
        "atom" | "red" if has_any(&["v2", "v4", "v8", "b128"]) => 90,
        "st" | "red" | "fence" if has("async") => 90,
        "min" | "max" if has("relu") => 90,
        "mbarrier" if has("relaxed") => 90,
        // With a count.
        "mbarrier" if has_any(&["arrive", "arrive_drop"]) && operands > 2 && !has("noComplete") => {
            90
        }
        "cp" | "mbarrier" | "redux" | "createpolicy" | "applypriority" | "discard" => 80,
        "prefetch" if has_any(&["L2::evict_last", "L2::evict_normal"]) => 80,
        "min" | "max" if has("NaN") || has_any(&HALF) => 80,
        "ex2" if has_any(&HALF) => 75,
        "ldmatrix" | "movmatrix" | "tanh" => 75,
        _ => return None,
    })
}

fn conversion_since(instruction: &Instruction) -> Option<u32> {
    let (has, has_any) = (|one| instruction.has(one), |any: &[&str]| instruction.has_any(any));
    // The result's type comes first.
    let widens = instruction.modifiers.ends_with(&["f32", "bf16"]);
    Some(match () {
        _ if has("tf32") && !has("rna") && has("satfinite") => 100,
        _ if has("tf32") && !has("rna") => 90,
        _ if has("bf16") && (!has("f32") || (widens && has("ftz"))) => 90,
        _ if has("f16x2") => 80,
        _ if has("pack") && has_any(&["u4", "s4", "u2", "s2"]) => 75,
        _ if has("pack") => 72,
        _ => return None,
    })
}

fn matrix_since(instruction: &Instruction) -> Option<u32> {
    let (has, has_any) = (|one| instruction.has(one), |any: &[&str]| instruction.has_any(any));
    let is_wmma = instruction.opcode == "wmma";
    Some(match () {
        _ if has("f64") && !has("m8n8k4") => 90,
        _ if has_any(&["f64", "and", "m16n16k8"]) || is_sparse(instruction) => 80,
        _ if has_any(&["m8n8k16", "m8n8k32", "m8n8k128", "m16n8k8"]) => 75,
        _ if is_wmma && has_any(&["s8", "u8", "s32"]) => 72,
        _ if is_wmma || has("m8n8k4") => return None,
        _ => 80,
    })
}

fn modifier_since(modifier: &str) -> Option<u32> {
    Some(match modifier {
        "f32x2" | "cp_mask" | "tile::gather4" | "im2col::w" => 100,
        "bulk" | "cluster" | "shared::cluster" | "try_wait" | "expect_tx" | "complete_tx"
        | "u16x2" | "s16x2" | "oob" | "tensormap" | "tensormap::generic" => 90,
        _ if FP8.contains(&modifier) => 89,
        "xorsign" => 86,
        "bf16" | "bf16x2" | "tf32" | "relu" | "L2::cache_hint" | "L2::256B" => 80,
        "L2::64B" | "L2::128B" => 75,
        _ => return None,
    })
}

pub(crate) fn features(instruction: &Instruction) -> impl Iterator<Item = Feature> {
    let by_opcode = match instruction.opcode {
        "mma" | "wmma" | "wgmma" | "tcgen05" => Some(Feature::TensorCores),
        "cp" if instruction.has("bulk") => Some(Feature::BulkCopy),
        "cp" => Some(Feature::AsyncCopy),
        "mbarrier" => Some(Feature::MemoryBarrier),
        "mapa" | "getctarank" | "clusterlaunchcontrol" => Some(Feature::Clusters),
        "barrier" if instruction.has("cluster") => Some(Feature::Clusters),
        "griddepcontrol" => Some(Feature::DependentLaunch),
        "add" | "sub" | "mul" | "mad" | "fma" | "div" | "rcp" | "sqrt" | "rsqrt"
            if instruction.has("f64") =>
        {
            Some(Feature::Fp64)
        }
        _ => None,
    };
    by_opcode.into_iter().chain(instruction.has_any(&FP8).then_some(Feature::Fp8))
}
