//! What an instruction asks of the GPU: a compute capability, and hardware worth reporting.

use gpulint_ir::Feature;

use crate::parse::Instruction;

const FP8: [&str; 4] = ["e4m3", "e5m2", "e4m3x2", "e5m2x2"];

/// The first compute capability that has the instruction, where that is later than 7.0.
pub(crate) fn since(instruction: &Instruction) -> Option<u32> {
    let by_modifiers = instruction.modifiers.iter().filter_map(|modifier| modifier_since(modifier));
    by_modifiers.chain(opcode_since(instruction)).max()
}

fn opcode_since(instruction: &Instruction) -> Option<u32> {
    let has_any = |modifiers: &[&str]| instruction.has_any(modifiers);
    let is_bfloat = || has_any(&["bf16", "bf16x2"]);
    Some(match instruction.opcode {
        "tcgen05" | "clusterlaunchcontrol" => 100,
        "redux" if instruction.has("f32") => 100,
        "ld" | "st" if instruction.has("v8") && has_any(&["b32", "u32", "s32", "f32"]) => 100,
        "wgmma" | "stmatrix" | "elect" | "griddepcontrol" | "setmaxnreg" | "mapa"
        | "getctarank" | "multimem" | "tensormap" => 90,
        "add" | "sub" | "mul" | "set" | "setp" | "tanh" | "ex2" | "atom" | "red" if is_bfloat() => {
            90
        }
        "atom" | "red" if has_any(&["v2", "v4", "v8", "b128"]) => 90,
        "st" | "red" | "fence" if instruction.has("async") => 90,
        "mma" if instruction.has("f64") && instruction.has("m8n8k4") => 80,
        "mma" if instruction.has("f64") => 90,
        "mma" if has_any(&["m8n8k16", "m8n8k32", "m8n8k128", "m16n8k8"]) => 75,
        "mma" if !instruction.has("m8n8k4") => 80,
        "wmma" if instruction.has("f64") => 80,
        "wmma" if has_any(&["s4", "u4", "b1"]) => 75,
        "wmma" if has_any(&["s8", "u8", "s32"]) => 72,
        "cp" | "mbarrier" | "redux" | "createpolicy" | "applypriority" | "discard" => 80,
        "min" | "max" if has_any(&["f16", "f16x2", "NaN"]) => 80,
        "cvt" if instruction.has("f16x2") => 80,
        "ex2" if has_any(&["f16", "f16x2"]) => 75,
        "ldmatrix" | "movmatrix" | "tanh" => 75,
        _ => return None,
    })
}

fn modifier_since(modifier: &str) -> Option<u32> {
    Some(match modifier {
        "f32x2" | "e2m1" | "e2m3" | "e3m2" | "e2m1x2" | "e2m3x2" | "e3m2x2" | "ue8m0x2" => 100,
        "bulk" | "cluster" | "shared::cluster" | "try_wait" | "expect_tx" | "complete_tx"
        | "u16x2" | "s16x2" => 90,
        _ if FP8.contains(&modifier) => 89,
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
