//! Which GPUs the device code of a build can run on, for the two rules about architectures.

use std::collections::BTreeSet;

use gpulint_hardware::{CudaArch, Target, Vendor};
use gpulint_ir::Span;

use crate::{Finding, phrase};

/// Machine code or PTX for one architecture.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeviceCode {
    /// `sm_90a` or `gfx942`. It need not be a target that gpulint knows.
    pub arch: String,
    pub is_ptx: bool,
}

impl DeviceCode {
    pub(super) fn cuda_arch(&self) -> Option<CudaArch> {
        CudaArch::named(&self.arch)
    }

    fn vendor(&self) -> Vendor {
        if self.arch.starts_with("gfx") { Vendor::Amd } else { Vendor::Nvidia }
    }

    pub fn runs_on(&self, target: Target) -> bool {
        match (self.cuda_arch(), target.cuda_arch()) {
            (Some(built), Some(gpu)) if self.is_ptx => built.ptx_runs_on(gpu),
            (Some(built), Some(gpu)) => built.machine_code_runs_on(gpu),
            (None, None) => self.runs_on_amd(&target.architecture().to_string()),
            _ => false,
        }
    }

    fn runs_on_amd(&self, gpu: &str) -> bool {
        match self.arch.strip_suffix("-generic") {
            None => self.arch == gpu,
            // This one is for Vega alone, of which no target is modelled.
            Some("gfx9") => false,
            Some("gfx9-4") => matches!(gpu, "gfx942" | "gfx950"),
            // `gfx11-generic` serves a whole generation, whose names have two more digits.
            Some(generation) => gpu[..gpu.len() - 2] == *generation,
        }
    }

    /// Orders the code that runs on a target as the driver prefers it, best last.
    pub fn preference(&self) -> impl Ord + use<> {
        (!self.is_ptx, self.cuda_arch())
    }
}

/// A binary, or a command of the compile database.
pub struct Build<'a> {
    pub span: &'a Span,
    /// How messages name it, such as "`libk.so`".
    pub subject: &'a str,
    /// For each translation unit, the alternatives of which the driver loads one.
    pub modules: &'a [Vec<DeviceCode>],
}

impl Build<'_> {
    /// The findings of `missing-architecture` and `jit-only-architecture`.
    pub fn check(&self, target: Target) -> Vec<Finding> {
        let rules = [super::missing_architecture::check, super::jit_only_architecture::check];
        rules.iter().filter_map(|check| check(self, target)).collect()
    }

    /// The modules whose best code for the target satisfies `is_flagged`. Builds for the other
    /// vendor are left out: a project that serves both has a build for each.
    pub(super) fn modules_where(
        &self,
        target: Target,
        is_flagged: impl Fn(Option<&DeviceCode>) -> bool,
    ) -> Vec<&[DeviceCode]> {
        let is_selected = |module: &&[DeviceCode]| {
            let usable = module.iter().filter(|code| code.runs_on(target));
            module.iter().any(|code| code.vendor() == target.vendor())
                && is_flagged(usable.max_by_key(|code| code.preference()))
        };
        self.modules.iter().map(Vec::as_slice).filter(is_selected).collect()
    }

    /// Says what `modules` hold, and how to add the target.
    pub(super) fn explain(&self, finding: &mut Finding, modules: &[&[DeviceCode]], target: Target) {
        let held: BTreeSet<_> = modules.iter().copied().flatten().collect();
        let form = |code: &DeviceCode| {
            format!("{} for {}", if code.is_ptx { "PTX" } else { "machine code" }, code.arch)
        };
        finding.note(format!("it has {}", phrase::list(held.into_iter().map(form))));
        if modules.len() < self.modules.len() {
            finding.note(format!(
                "this concerns {} of its {} translation units",
                modules.len(),
                self.modules.len()
            ));
        }
        let arch = target.architecture().to_string();
        finding.help(match arch.strip_prefix("sm_") {
            Some(number) => format!("build with `-gencode arch=compute_{number},code={arch}`"),
            None => format!("build with `--offload-arch={arch}`"),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_runs_where_the_driver_would_load_it() {
        let gpus = [
            "sm_75", "sm_80", "sm_89", "h100", "sm_100", "sm_103", "sm_120", "gfx90a", "gfx942",
            "gfx1100",
        ];
        let served = |arch: &str, is_ptx| {
            let code = DeviceCode { arch: arch.to_owned(), is_ptx };
            gpus.into_iter()
                .filter(|gpu| code.runs_on(gpu.parse().unwrap()))
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(served("sm_80", false), "sm_80 sm_89");
        assert_eq!(served("sm_86", true), "sm_89 h100 sm_100 sm_103 sm_120");
        assert_eq!(served("sm_90a", true), "h100");
        assert_eq!(served("sm_100f", true), "sm_100 sm_103");
        assert_eq!(served("gfx942", false), "gfx942");
        assert_eq!(served("gfx11-generic", false), "gfx1100");
        assert_eq!(served("gfx9-4-generic", false), "gfx942");
        assert_eq!(served("gfx9-generic", false), "");
    }

    #[test]
    fn machine_code_for_tegra_and_for_other_gpus_does_not_mix() {
        let served = |arch: &str, is_ptx| {
            let code = DeviceCode { arch: arch.to_owned(), is_ptx };
            let gpus = ["xavier", "t4", "orin", "l4", "sm_101", "b300", "thor", "gb10"];
            Vec::from_iter(gpus.into_iter().filter(|gpu| code.runs_on(gpu.parse().unwrap())))
        };
        assert_eq!(served("sm_70", false), ["t4"]);
        assert_eq!(served("sm_72", false), ["xavier"]);
        assert_eq!(served("sm_86", false), ["l4"]);
        assert_eq!(served("sm_100f", true), ["b300"]);
        assert_eq!(served("sm_101a", false), ["sm_101", "thor"]);
        assert_eq!(served("sm_110", false), ["sm_101", "thor"]);
        assert_eq!(served("sm_110", true), ["sm_101", "thor", "gb10"]);
    }
}
