//! Machine code with its source lines: NVIDIA's SASS and AMD's ISA in one form.

mod amd;
mod sass;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use gpulint_hardware::Pipe;
use gpulint_ir::Space;
pub(crate) use sass::{kind as sass_kind, parse as parse_sass};

use crate::KernelResources;

/// The instructions of each function, by its symbol.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Disassembly {
    pub functions: BTreeMap<String, Vec<MachineInstruction>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceLine {
    pub file: Arc<Path>,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MachineInstruction {
    /// From the start of the function; for AMD, the instruction's number.
    pub offset: u32,
    /// The label that branches name it by.
    pub label: Option<String>,
    /// With its predicate and operands.
    pub text: String,
    pub kind: InstructionKind,
    /// Its line and the calls that it was inlined through, innermost first and without the
    /// toolkit's headers. Empty without line information, and in the compiler's own routines.
    pub stack: Arc<[SourceLine]>,
    pub is_spill: bool,
    pub live_registers: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionKind {
    /// `space` is `None` for a generic address. `width` is the bytes for each lane.
    Memory {
        space: Option<Space>,
        direction: Direction,
        width: u32,
    },
    /// A jump that lanes can disagree on. A source branch without one was predicated.
    ConditionalBranch,
    Fp64,
    TensorCore,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    Load,
    Store,
    Atomic,
}

impl MachineInstruction {
    /// For SASS.
    pub fn pipe(&self) -> Pipe {
        sass::pipe(&self.text, self.kind)
    }

    /// The label that a SASS branch names.
    pub fn jump_target(&self) -> Option<&str> {
        let (_, target) = self.text.split_once("BRA")?.1.split_once("`(")?;
        target.split(')').next()
    }

    pub fn is_local_access(&self) -> bool {
        matches!(self.kind, InstructionKind::Memory { space: Some(Space::Local), .. })
    }
}

impl Disassembly {
    /// Reads clang's assembly for an AMD target, or llvm-objdump's disassembly.
    pub fn from_amd_text(text: &str) -> Self {
        amd::parse(text)
    }

    pub(crate) fn mark_spills(&mut self, kernels: &[KernelResources]) {
        for kernel in kernels {
            let Some(instructions) = self.functions.get_mut(&kernel.symbol) else { continue };
            for offset in &kernel.spill_offsets {
                if let Ok(index) = instructions.binary_search_by_key(offset, |each| each.offset) {
                    instructions[index].is_spill = true;
                }
            }
        }
    }

    /// Takes the counts from another listing of the same code.
    pub(crate) fn add_live_registers(&mut self, counted: &Self) {
        for (symbol, instructions) in &mut self.functions {
            let others = counted.functions.get(symbol).into_iter().flatten();
            for (instruction, other) in instructions.iter_mut().zip(others) {
                instruction.live_registers =
                    other.live_registers.filter(|_| other.offset == instruction.offset);
            }
        }
    }
}

/// Resolves each spelling of a file once.
#[derive(Default)]
struct Files<'a>(BTreeMap<&'a str, Option<Arc<Path>>>);

impl<'a> Files<'a> {
    /// `None` in the toolkit's own files.
    fn line(&mut self, spelled: &'a str, line: u32) -> Option<SourceLine> {
        let file = self.0.entry(spelled).or_insert_with(|| {
            let path = gpulint_ptx::unescape(spelled);
            (!gpulint_ptx::is_toolkit_file(&path))
                .then(|| crate::normalize(Path::new(&path)).into())
        });
        Some(SourceLine { file: file.clone()?, line })
    }
}
