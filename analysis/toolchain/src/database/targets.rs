//! The architectures that a command builds for.

use gpulint_hardware::{CudaArch, Variant};

/// One architecture of a build, and the forms of code that it gets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BuildTarget {
    /// `sm_90a`, `gfx942` or `gfx11-generic`; `compute_90` is given as `sm_90`.
    pub arch: String,
    /// What its source is compiled as, which decides `__CUDA_ARCH__`. `None` for AMD.
    pub virtual_arch: Option<CudaArch>,
    pub machine_code: bool,
    pub ptx: bool,
    /// The command does not name it: it is the PTX for `compute_90` that `-arch=sm_90a` adds.
    pub is_implied: bool,
}

/// Collects `-gencode`, `-arch`, `-code` and `--offload-arch` options.
#[derive(Default)]
pub(super) struct Targets {
    targets: Vec<BuildTarget>,
    arch: Option<String>,
    code: Vec<String>,
}

impl Targets {
    /// `arch=compute_80,code=[sm_80,compute_80]`, with any of nvcc's ways to quote the list.
    pub fn generate_code(&mut self, value: &str) {
        let field = |key: &str, other: &str| value.split_once(key)?.1.split(other).next();
        let virtual_arch =
            field("arch=", "code=").and_then(|list| names(list).find_map(CudaArch::named));
        for name in names(field("code=", "arch=").unwrap_or_default()) {
            self.add(name, virtual_arch);
        }
    }

    pub fn arch(&mut self, value: &str) {
        self.arch = Some(value.to_owned());
    }

    pub fn code(&mut self, value: &str) {
        self.code.extend(names(value).map(str::to_owned));
    }

    pub fn offload(&mut self, value: &str) {
        offload_names(value).for_each(|name| self.add(name, None));
    }

    pub fn remove_offload(&mut self, value: &str) {
        self.targets.retain(|target| !is_listed(value, target));
    }

    /// Clang's `--cuda-include-ptx`, for the architectures that came before it.
    pub fn include_ptx(&mut self, value: &str, is_included: bool) {
        for target in self.targets.iter_mut().filter(|target| is_listed(value, target)) {
            target.ptx = is_included && target.virtual_arch.is_some();
        }
    }

    pub fn finish(mut self) -> Vec<BuildTarget> {
        let Some(name) = self.arch.take() else { return self.targets };
        // The set depends on the compiler or the machine, so any list would be incomplete.
        if name == "native" || name.starts_with("all") {
            return Vec::new();
        }
        let arch = CudaArch::named(&name);
        if !self.code.is_empty() {
            std::mem::take(&mut self.code).iter().for_each(|code| self.add(code, arch));
        } else if let Some(arch) = arch {
            // `-arch=sm_90a` alone stands for `sm_90a`, `compute_90a` and `compute_90`.
            self.add(&name, None);
            self.add(&arch.virtual_name(), None);
            let named = self.targets.len();
            self.add(&CudaArch { variant: Variant::Plain, ..arch }.virtual_name(), None);
            self.targets[named..].iter_mut().for_each(|target| target.is_implied = true);
        }
        self.targets
    }

    fn add(&mut self, name: &str, virtual_arch: Option<CudaArch>) {
        let (arch, virtual_arch) = match CudaArch::named(name) {
            Some(own) => (own.real_name(), virtual_arch.or(Some(own))),
            None if name.starts_with("gfx") => (name.to_owned(), None),
            None => return,
        };
        let is_ptx = name.starts_with("compute_");
        let is_same = |it: &&mut BuildTarget| it.arch == arch && it.virtual_arch == virtual_arch;
        match self.targets.iter_mut().find(is_same) {
            Some(target) if is_ptx => target.ptx = true,
            Some(target) => target.machine_code = true,
            None => self.targets.push(BuildTarget {
                arch,
                virtual_arch,
                machine_code: !is_ptx,
                ptx: is_ptx,
                is_implied: false,
            }),
        }
    }
}

fn names(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c))
}

/// Clang's list, in which a name may have features: `gfx90a:xnack-,gfx942`.
fn offload_names(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ';']).filter_map(|name| names(name).find(|name| !name.is_empty()))
}

fn is_listed(list: &str, target: &BuildTarget) -> bool {
    offload_names(list).any(|name| name == "all" || name == target.arch)
}
