//! All that a compiler made of one translation unit, or that a binary holds of it.

use std::collections::BTreeMap;
use std::path::Path;

use gpulint_hardware::Vendor;
use gpulint_ir::{Name, Problem, Problems, Space};
use gpulint_ptx::Module;
use gpulint_rules::Analysis;
use gpulint_toolchain::{CompilerOutput, Disassembly, ToolError};

use crate::code::{Code, Ptx};
use crate::{CompileMode, Detail, Tools, machine};

/// Below the default thresholds, so that the machine code can still tip a finding either way.
const SUSPECT_CONFLICT: f64 = 1.5;
const SUSPECT_DIVERGENCE: f64 = 0.5;

pub(crate) struct Output<'a> {
    compiled: &'a CompilerOutput,
    vendor: Vendor,
    lines: Vec<&'a str>,
}

impl<'a> Output<'a> {
    pub fn new(compiled: &'a CompilerOutput, vendor: Vendor) -> Self {
        Self { compiled, vendor, lines: compiled.assembly.lines().collect() }
    }

    /// Every kernel. `own_path` is the PTX file, if the user has it as one.
    pub fn kernels(&self, own_path: Option<&Path>) -> Vec<Code<'_>> {
        let compiler = Name::from(&*self.compiled.compiler);
        let mut resources: BTreeMap<_, _> =
            self.compiled.kernels.iter().map(|kernel| (&*kernel.symbol, kernel)).collect();
        let mut kernels = Vec::new();
        if self.vendor == Vendor::Nvidia {
            let base = own_path.and_then(Path::parent).unwrap_or(Path::new(""));
            let options = gpulint_ptx::LowerOptions { base, own_path };
            let lowered = Module::parse(&self.compiled.assembly).lower(&options);
            kernels.extend(lowered.into_iter().map(|kernel| Code {
                symbol: kernel.symbol.clone(),
                compiler: compiler.clone(),
                resources: resources.remove(&*kernel.symbol),
                ptx: Some(Ptx { kernel, text: &self.lines }),
            }));
        }
        kernels.extend(resources.into_iter().map(|(symbol, resources)| Code {
            symbol: symbol.into(),
            compiler: compiler.clone(),
            resources: Some(resources),
            ptx: None,
        }));
        kernels
    }

    /// Adds the facts of the machine code. A disassembler takes about a second, so a check runs it
    /// only where a finding could depend on it.
    pub fn add_machine_code(
        &self,
        analyses: &mut [Analysis],
        tools: &Tools,
        file: &Path,
        problems: &mut Problems,
    ) {
        let listing = if self.compiled.cubin.is_empty() {
            if self.vendor != Vendor::Amd {
                return;
            }
            Ok(Disassembly::from_amd_text(&self.compiled.assembly))
        } else {
            let wanted =
                analyses.iter().filter_map(|analysis| wanted_detail(analysis, tools.detail)).max();
            let Some(detail) = wanted.filter(|_| tools.mode != CompileMode::Never) else { return };
            tools.toolchain.disassemble(&self.compiled.cubin, detail, &tools.stop)
        };
        let listing = match listing {
            Ok(listing) => listing,
            Err(ToolError::Cancelled) => return,
            Err(error @ ToolError::TimedOut { .. }) => return tools.report(file, &error, problems),
            Err(error) => {
                let message = format!("the machine code was not read: {error}");
                return problems.notes.push(match error {
                    ToolError::Missing { .. } => Problem::general(message),
                    _ => Problem::in_file(file, message),
                });
            }
        };
        for analysis in analyses {
            let Some(code) =
                analysis.compiled.as_ref().and_then(|own| listing.functions.get(&*own.symbol))
            else {
                continue;
            };
            machine::merge(analysis, code, tools.detail == Detail::Reports);
        }
    }
}

fn wanted_detail(
    analysis: &Analysis,
    detail: Detail,
) -> Option<gpulint_toolchain::DisassemblyDetail> {
    analysis.compiled.as_ref()?;
    if detail == Detail::Reports || analysis.resources.spilled_bytes() > 0 {
        return Some(gpulint_toolchain::DisassemblyDetail::LiveRegisters);
    }
    let facts = &analysis.facts;
    let mut shared = facts.accesses.iter().filter(|access| access.space == Space::Shared);
    let mut splits =
        facts.branches.iter().filter(|branch| branch.divergent >= Some(SUSPECT_DIVERGENCE));
    let is_suspect = analysis.resources.stack > Some(0)
        || shared.any(|access| access.cost.is_ok_and(|mean| mean.ratio() >= SUSPECT_CONFLICT))
        || splits.any(|branch| {
            branch
                .sample
                .as_ref()
                .is_some_and(|split| split.arms.iter().all(|arm| arm.lanes.count_ones() > 1))
        });
    is_suspect.then_some(gpulint_toolchain::DisassemblyDetail::Instructions)
}
