use gpulint_hardware::{Target, Variant};

use super::coverage::{Build, DeviceCode};
use crate::{Finding, Severity, rule};

rule! {
    /// ## What it finds
    /// A binary, or a build's list of architectures, that has no code which runs on a target.
    ///
    /// It looks at the fatbins of objects, libraries and executables, and at the `-gencode`, `-arch` and
    /// `--offload-arch` options in `compile_commands.json`. Name the GPUs that you ship for with `--arch`
    /// or in the settings. A cubin runs on later GPUs of its major version, and PTX on every later GPU.
    /// Code for `sm_90a` runs on that architecture alone, and code for `sm_100f` on its family; as the
    /// value of `-arch`, both also embed portable PTX. A cubin for a Tegra GPU (sm_72, sm_87, and sm_110,
    /// which CUDA 12 calls sm_101) runs on no other. Tegra GPUs take other cubins only from CUDA 13.2 on,
    /// so a build that relies on that gets a warning.
    ///
    /// ## Why it fails
    /// Every launch on that GPU returns "no kernel image is available for execution on the device".
    ///
    /// ## Example
    /// ```sh
    /// nvcc -c -gencode arch=compute_80,code=sm_80 kernels.cu
    /// gpulint check --arch h100 kernels.o    # flagged
    ///
    /// nvcc -c -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 kernels.cu
    /// gpulint check --arch h100 kernels.o    # clean
    /// ```
    ///
    /// ## When to ignore it
    /// The host code checks the device, and never launches these kernels on that GPU.
    name: "missing-architecture",
    severity: Error,
    is_default: true,
    checks: [],
}

pub(super) fn check(build: &Build<'_>, target: Target) -> Option<Finding> {
    let modules = build.modules_where(target, |best| best.is_none());
    if modules.is_empty() {
        return None;
    }
    let message = format!("{} has no code that runs on {target}", build.subject);
    let mut finding = Finding::new(RULE.name, RULE.severity, build.span.clone(), message);
    build.explain(&mut finding, &modules, target);
    if modules.iter().all(|module| module.iter().any(|code| runs_on_newer_tegra(code, target))) {
        finding
            .at_most(Severity::Warning)
            .note("a Tegra GPU runs the machine code of other GPUs only from CUDA 13.2 on");
    }
    Some(finding)
}

fn runs_on_newer_tegra(code: &DeviceCode, target: Target) -> bool {
    code.cuda_arch().zip(target.cuda_arch()).is_some_and(|(built, gpu)| {
        gpu.is_tegra() && built.variant == Variant::Plain && built.family_includes(gpu)
    })
}
