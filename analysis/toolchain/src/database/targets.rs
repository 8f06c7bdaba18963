//! The architectures that a command builds for.

/// One architecture of a build, and the forms of code that it gets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BuildTarget {
    /// `sm_90a`, `gfx942` or `gfx11-generic`; `compute_90` is given as `sm_90`.
    pub arch: String,
    pub machine_code: bool,
    pub ptx: bool,
}

/// Collects `-gencode`, `-arch`, `-code` and `--offload-arch` options.
#[derive(Default)]
pub(super) struct Targets {
    targets: Vec<BuildTarget>,
    arch: Option<String>,
    has_code: bool,
}

impl Targets {
    /// `arch=compute_80,code=[sm_80,compute_80]`, with any of nvcc's ways to quote the list.
    pub fn generate_code(&mut self, value: &str) {
        if let Some((_, code)) = value.split_once("code=") {
            self.add_list(code.split("arch=").next().unwrap_or(code));
        }
    }

    pub fn arch(&mut self, value: &str) {
        self.arch = Some(value.to_owned());
    }

    pub fn code(&mut self, value: &str) {
        self.has_code = true;
        self.add_list(value);
    }

    /// Clang's list, in which a name may have features: `gfx90a:xnack-,gfx942`.
    pub fn offload(&mut self, value: &str) {
        for name in value.split([',', ';']) {
            self.add_list(name.split(':').next().unwrap_or(name));
        }
    }

    pub fn finish(mut self) -> Vec<BuildTarget> {
        match self.arch.take().filter(|_| !self.has_code) {
            // The set depends on the compiler or the machine, so any list would be incomplete.
            Some(arch) if arch == "native" || arch.starts_with("all") => return Vec::new(),
            // `-arch=sm_80` alone stands for `code=[sm_80,compute_80]`.
            Some(arch) => self.add_list(&format!("{arch},{}", arch.replace("sm_", "compute_"))),
            None => {}
        }
        self.targets
    }

    fn add_list(&mut self, list: &str) {
        for name in list.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)) {
            let (arch, is_ptx) = match name.split_once('_') {
                Some(("sm" | "lto", number)) => (format!("sm_{number}"), false),
                Some(("compute", number)) => (format!("sm_{number}"), true),
                None if name.starts_with("gfx") => (name.to_owned(), false),
                _ => continue,
            };
            match self.targets.iter_mut().find(|target| target.arch == arch) {
                Some(target) if is_ptx => target.ptx = true,
                Some(target) => target.machine_code = true,
                None => self.targets.push(BuildTarget { arch, machine_code: !is_ptx, ptx: is_ptx }),
            }
        }
    }
}
