//! Reads nvdisasm's text, made with `-gi` for lines or with `-lrm count` for live registers.

use std::sync::Arc;

use gpulint_hardware::Pipe;
use gpulint_ir::Space;

use super::{Direction, Disassembly, Files, InstructionKind, MachineInstruction, SourceLine};

pub(crate) fn parse(text: &str) -> Disassembly {
    let (mut listing, mut files) = (Disassembly::default(), Files::default());
    let mut function = None;
    let (mut stack, mut chain): (Arc<[SourceLine]>, _) = (Arc::default(), Vec::new());
    let mut label = None;
    for line in text.lines().map(str::trim) {
        if let Some(place) = line.strip_prefix("//## File \"") {
            // A chain has one comment for each level, and its last is not inlined anywhere.
            let Some((file, rest)) = place.split_once("\", line ") else { continue };
            let (number, caller) = rest.split_once(' ').unwrap_or((rest, ""));
            chain.extend(files.line(file, number.parse().unwrap_or(0)));
            if !caller.starts_with("inlined") {
                stack = std::mem::take(&mut chain).into();
            }
        } else if let Some(section) =
            line.strip_prefix(".section").filter(|rest| rest.starts_with([' ', '\t']))
        {
            let symbol =
                section.trim().strip_prefix(".text.").and_then(|rest| rest.split(',').next());
            function = symbol.map(|symbol| listing.functions.entry(symbol.to_owned()).or_default());
            (stack, label) = (Arc::default(), None);
        } else if let Some((offset, text, comment)) = split_instruction(line) {
            let Some(instructions) = function.as_mut().filter(|_| text != "NOP") else { continue };
            instructions.push(MachineInstruction {
                offset,
                label: label.take(),
                text: text.to_owned(),
                kind: kind(text),
                stack: stack.clone(),
                is_spill: false,
                // The general registers are the first column.
                live_registers: comment
                    .split('|')
                    .nth(1)
                    .and_then(|count| count.trim().parse().ok()),
            });
        } else if let Some(name) =
            line.split_whitespace().next().and_then(|word| word.strip_suffix(':'))
        {
            if name.starts_with('$') {
                stack = Arc::default();
            }
            label = name
                .starts_with(['$', '.'])
                .then(|| name.to_owned())
                .filter(|name| !name.starts_with(".text"));
        }
    }
    listing
}

/// `/*0040*/ @P0 EXIT ; // comment`.
fn split_instruction(line: &str) -> Option<(u32, &str, &str)> {
    let (offset, rest) = line.strip_prefix("/*")?.split_once("*/")?;
    let (text, comment) = rest.split_once("//").unwrap_or((rest, ""));
    let text = text.trim_matches([' ', '\t', ';', '{', '}']);
    Some((u32::from_str_radix(offset, 16).ok()?, text, comment))
}

pub(super) fn pipe(text: &str, kind: InstructionKind) -> Pipe {
    let opcode = text.split_whitespace().find(|word| !word.starts_with('@')).unwrap_or_default();
    match (kind, opcode.split('.').next().unwrap_or_default()) {
        (InstructionKind::Fp64, _) => Pipe::Fp64,
        (InstructionKind::TensorCore, _) => Pipe::Tensor,
        // `HFMA2.MMA` only moves a constant.
        (_, "FADD" | "FMUL" | "FFMA" | "HADD2" | "HMUL2" | "HFMA2") if !opcode.contains("MMA") => {
            Pipe::Fp32
        }
        (_, "IMAD" | "IDP") => Pipe::Multiply,
        (_, "MUFU" | "F2F" | "F2I" | "I2F" | "FRND" | "FCHK" | "POPC" | "FLO" | "BREV") => {
            Pipe::Sfu
        }
        (
            _,
            "IADD3" | "LOP3" | "SHF" | "LEA" | "PRMT" | "SEL" | "FSEL" | "ISETP" | "FSETP"
            | "IMNMX" | "VIMNMX" | "FMNMX" | "I2FP" | "IABS" | "MOV",
        ) => Pipe::Logic,
        _ => Pipe::Other,
    }
}

pub(crate) fn kind(text: &str) -> InstructionKind {
    let mut words = text.split_whitespace().peekable();
    let predicate = words.next_if(|word| word.starts_with('@'));
    let mut parts = words.next().unwrap_or_default().split('.');
    let (opcode, modifiers) = (parts.next().unwrap_or_default(), parts);
    let (space, direction) = match opcode {
        "LDG" | "LDGSTS" => (Some(Space::Global), Direction::Load),
        "STG" => (Some(Space::Global), Direction::Store),
        "ATOMG" | "REDG" | "RED" => (Some(Space::Global), Direction::Atomic),
        "LDS" | "LDSM" => (Some(Space::Shared), Direction::Load),
        "STS" | "STSM" => (Some(Space::Shared), Direction::Store),
        "ATOMS" => (Some(Space::Shared), Direction::Atomic),
        "LDL" => (Some(Space::Local), Direction::Load),
        "STL" => (Some(Space::Local), Direction::Store),
        "LD" => (None, Direction::Load),
        "ST" => (None, Direction::Store),
        "ATOM" => (None, Direction::Atomic),
        "BRA" | "EXIT" | "RET" | "BREAK" if predicate.is_some() => {
            return InstructionKind::ConditionalBranch;
        }
        "BRX" => return InstructionKind::ConditionalBranch,
        "DADD" | "DMUL" | "DFMA" | "DSETP" | "DMNMX" => return InstructionKind::Fp64,
        // `HFMA2.MMA` is only a move on the tensor pipe; its opcode does not end so.
        _ if opcode.ends_with("MMA") => return InstructionKind::TensorCore,
        _ => return InstructionKind::Other,
    };
    let width_of = |modifier| match modifier {
        "U8" | "S8" => Some(1),
        "U16" | "S16" => Some(2),
        "64" | "F64" | "S64" => Some(8),
        "128" => Some(16),
        "256" => Some(32),
        _ => None,
    };
    let width =
        if opcode.ends_with("SM") { Some(16) } else { modifiers.filter_map(width_of).next() };
    InstructionKind::Memory { space, direction, width: width.unwrap_or(4) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions_keep_their_inline_chains() {
        let listing = parse(
            r#"
            .section .text.scale,"ax",@progbits
            .sectioninfo @"SHI_REGISTERS=12"
            //## File "/caf\303\251/./util.cuh", line 2 inlined at "/k.cu", line 6
            //## File "/k.cu", line 6
            /*0080*/   LDG.E.128.CONSTANT R4, [R6.64] ;
        .L_x_1:
            //## File "/k.cu", line 7
            /*0090*/   @!P0 BRA `(.L_x_1) ;    // |  12   |   1    |
        $__internal_0_$__cuda_sm20_div_rn_f64_full:
            /*00a0*/   DFMA R2, |R2|, R4, R6 ;
            /*00b0*/   NOP;"#,
        );
        let [load, branch, routine] = &listing.functions["scale"][..] else {
            panic!("{listing:?}")
        };
        let places: Vec<_> =
            load.stack.iter().map(|at| (at.file.to_str().unwrap(), at.line)).collect();
        assert_eq!(places, [("/café/util.cuh", 2), ("/k.cu", 6)]);
        assert!(matches!(
            load.kind,
            InstructionKind::Memory { space: Some(Space::Global), width: 16, .. }
        ));
        assert_eq!(
            (branch.kind, branch.live_registers),
            (InstructionKind::ConditionalBranch, Some(12))
        );
        assert_eq!((branch.label.as_deref(), branch.stack.len()), (Some(".L_x_1"), 1));
        assert_eq!((routine.kind, routine.stack.len()), (InstructionKind::Fp64, 0));
    }

    #[test]
    fn only_matrix_instructions_use_tensor_cores() {
        assert_eq!(kind("HGMMA.64x128x16.F32 R24, gdesc[UR4], R24"), InstructionKind::TensorCore);
        assert_eq!(kind("HFMA2.MMA R5, -RZ, RZ, 0, 2.384185791015625e-07"), InstructionKind::Other);
    }
}
