//! NVIDIA's architectures as a compiler names them, and the GPUs that their code runs on.

use crate::{Target, Variant};

/// The first compute capabilities that have an `a` and an `f` variant.
const FIRST_SPECIFIC: u32 = 90;
const FIRST_FAMILY: u32 = 100;

/// The integrated GPUs, whose machine code is compatible with no other's.
const TEGRA: [u32; 6] = [32, 53, 62, 72, 87, 110];

/// The `90a` of `sm_90a` and `compute_90a`. Unlike a [`Target`], it need not be modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CudaArch {
    /// 90 for sm_90.
    pub capability: u32,
    pub variant: Variant,
}

impl CudaArch {
    /// Reads `sm_90a`, `compute_90a` or `lto_90`.
    pub fn named(name: &str) -> Option<Self> {
        let (kind, version) = name.split_once('_')?;
        Self::of_version(version).filter(|_| matches!(kind, "sm" | "compute" | "lto"))
    }

    /// Reads `90`, `90a`, `9.0` or `100f`.
    pub(crate) fn of_version(text: &str) -> Option<Self> {
        let (digits, variant, first) = match (text.strip_suffix('a'), text.strip_suffix('f')) {
            (Some(digits), _) => (digits, Variant::Specific, FIRST_SPECIFIC),
            (_, Some(digits)) => (digits, Variant::Family, FIRST_FAMILY),
            _ => (text, Variant::Plain, 0),
        };
        let capability: u16 = digits.replacen('.', "", 1).parse().ok()?;
        Some(Self { capability: capability.into(), variant }).filter(|it| it.capability >= first)
    }

    /// `sm_90a`.
    pub fn real_name(self) -> String {
        format!("sm_{}{}", self.capability, self.variant.suffix())
    }

    /// `compute_90a`.
    pub fn virtual_name(self) -> String {
        format!("compute_{}{}", self.capability, self.variant.suffix())
    }

    /// CUDA 13 renamed sm_101 to sm_110.
    fn current_capability(self) -> u32 {
        if self.capability == 101 { 110 } else { self.capability }
    }

    pub fn is_same_gpu(self, other: Self) -> bool {
        self.current_capability() == other.current_capability()
    }

    pub fn is_tegra(self) -> bool {
        TEGRA.contains(&self.current_capability())
    }

    /// Whether `gpu` has the same major version, and no lower minor one.
    pub fn family_includes(self, gpu: Self) -> bool {
        let (built, gpu) = (self.current_capability(), gpu.current_capability());
        built <= gpu && built / 10 == gpu / 10
    }

    pub fn machine_code_runs_on(self, gpu: Self) -> bool {
        let is_portable = self.variant != Variant::Specific && !self.is_tegra() && !gpu.is_tegra();
        self.is_same_gpu(gpu) || is_portable && self.family_includes(gpu)
    }

    pub fn ptx_runs_on(self, gpu: Self) -> bool {
        match self.variant {
            Variant::Plain => self.capability <= gpu.current_capability(),
            Variant::Family => self.family_includes(gpu),
            Variant::Specific => self.is_same_gpu(gpu),
        }
    }
}

impl Target {
    /// `None` for AMD.
    pub fn cuda_arch(self) -> Option<CudaArch> {
        Some(CudaArch { capability: self.compute_capability()?, variant: self.variant() })
    }
}
