//! Reads AMD's ISA from clang's assembly, which has inline chains and marks its spills, or from
//! `llvm-objdump -d -l`, which has only the innermost line.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use gpulint_ir::Space;
use gpulint_ptx::unescape;

use super::{Direction, Disassembly, Files, InstructionKind, MachineInstruction, SourceLine};

pub(super) fn parse(text: &str) -> Disassembly {
    let (mut listing, mut files) = (Disassembly::default(), Files::default());
    let folders = folders(text);
    let (mut function, mut label) = (None, None);
    let mut stack: Arc<[SourceLine]> = Arc::default();
    let mut place = |text| {
        let SourceLine { file, line } = source_line(text, &mut files)?;
        Some(SourceLine { file: folders.get(&*file).cloned().unwrap_or(file), line })
    };
    for line in text.lines() {
        let (code, comment) = line.split_once(';').or(line.split_once("//")).unwrap_or((line, ""));
        let (is_indented, code) = (code.starts_with(['\t', ' ']), code.trim());
        if code.starts_with(".amdgpu_metadata") {
            break;
        } else if code.starts_with(".loc") {
            // `k.hip:2:69 @[ k.hip:6:42 ]`. Line 0 is code that belongs to no line in particular.
            stack =
                comment.split("@[").filter_map(|at| place(at.trim_matches([' ', ']']))).collect();
        } else if line.starts_with("; /") {
            // Without the chain, code from a toolkit header stays with the user's line before it.
            stack = place(&line[2..]).map_or(stack, |at| [at].into());
        } else if let Some(name) = code.strip_suffix(':').filter(|_| !is_indented) {
            let symbol = name.split_once(" <").map_or(name, |(_, name)| name.trim_end_matches('>'));
            if symbol.starts_with(".LBB") {
                label = Some(symbol.to_owned());
            } else if !symbol.starts_with('.') && !symbol.contains(' ') {
                function = Some(listing.functions.entry(symbol.to_owned()).or_default());
                stack = Arc::default();
            }
        } else if let Some(instructions) =
            function.as_mut().filter(|_| is_indented && is_instruction(code))
        {
            instructions.push(MachineInstruction {
                offset: instructions.len() as u32,
                label: label.take(),
                text: code.to_owned(),
                kind: kind(code),
                stack: stack.clone(),
                is_spill: comment.contains("Folded Spill") || comment.contains("Folded Reload"),
                live_registers: None,
            });
        }
    }
    listing.functions.retain(|_, instructions| !instructions.is_empty());
    listing.functions.values_mut().for_each(|instructions| mark_scratch_buffer(instructions));
    listing
}

/// Before gfx940, scratch is a buffer. A kernel that uses it starts by adding its wavefront's offset
/// to that buffer's descriptor.
fn mark_scratch_buffer(instructions: &mut [MachineInstruction]) {
    const PROLOGUE: usize = 16;
    if instructions.iter().any(MachineInstruction::is_local_access) {
        return;
    }
    let descriptor = instructions.iter().take(PROLOGUE).find_map(|instruction| {
        let (to, rest) = instruction.text.strip_prefix("s_add_u32 s")?.split_once(", s")?;
        (rest.split(',').next() == Some(to)).then(|| format!("s[{to}:"))
    });
    for instruction in instructions.iter_mut().filter(|each| each.text.starts_with("buffer_")) {
        if let InstructionKind::Memory { space, .. } = &mut instruction.kind
            && (instruction.is_spill
                || descriptor.as_ref().is_some_and(|name| instruction.text.contains(name)))
        {
            *space = Some(Space::Local);
        }
    }
}

fn is_instruction(code: &str) -> bool {
    let is_padding = code == "s_code_end" || code == "s_nop 0";
    code.starts_with(|c: char| c.is_ascii_lowercase()) && !is_padding
}

/// `file:line` or `file:line:column`.
fn source_line<'a>(text: &'a str, files: &mut Files<'a>) -> Option<SourceLine> {
    let split =
        |text: &'a str| text.rsplit_once(':').and_then(|(file, n)| Some((file, n.parse().ok()?)));
    let last = split(text)?;
    let (file, line) = split(last.0).unwrap_or(last);
    files.line(file, line).filter(|_| line > 0)
}

/// The full paths of the names in `.file N "folder" "name"`, since comments give only the name.
fn folders(text: &str) -> BTreeMap<std::path::PathBuf, Arc<Path>> {
    let directives = text.lines().filter_map(|line| line.trim_start().strip_prefix(".file"));
    directives
        .filter_map(|directive| {
            let (folder, rest) = directive.split_once('"')?.1.split_once("\" \"")?;
            let name = crate::normalize(Path::new(&unescape(rest.rsplit_once('"')?.0)));
            let path = crate::normalize(&Path::new(&unescape(folder)).join(&name));
            Some((name, path.into()))
        })
        .collect()
}

fn kind(text: &str) -> InstructionKind {
    let opcode = text.split_whitespace().next().unwrap_or_default();
    let has = |part| opcode.contains(part);
    let space = match opcode.split('_').next().unwrap_or_default() {
        "v" if has("_mfma_") || has("_smfmac_") || has("_wmma_") || has("_swmmac_") => {
            return InstructionKind::TensorCore;
        }
        "v" if has("_f64") && !has("_cvt_") => return InstructionKind::Fp64,
        "s" if has("_cbranch_") => return InstructionKind::ConditionalBranch,
        "ds" if !has("permute") && !has("swizzle") => Some(Space::Shared),
        "scratch" => Some(Space::Local),
        "global" | "buffer" if has("_load") || has("_store") || has("_atomic") => {
            Some(Space::Global)
        }
        "flat" => None,
        _ => return InstructionKind::Other,
    };
    let direction = if has("_load") || has("_read") {
        Direction::Load
    } else if has("_store") || has("_write") {
        Direction::Store
    } else {
        Direction::Atomic
    };
    let width_of = |part| match part {
        "byte" | "ubyte" | "sbyte" | "b8" | "u8" | "i8" => Some(1),
        "short" | "ushort" | "sshort" | "b16" | "u16" | "i16" => Some(2),
        "dwordx2" | "x2" | "b64" | "u64" | "f64" => Some(8),
        "dwordx3" | "b96" => Some(12),
        "dwordx4" | "b128" => Some(16),
        _ => None,
    };
    InstructionKind::Memory {
        space,
        direction,
        width: opcode.split('_').find_map(width_of).unwrap_or(4),
    }
}
