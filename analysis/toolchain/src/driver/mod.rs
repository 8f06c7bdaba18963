//! Compiles, assembles and disassembles, each through the disk cache.
//!
//! The cache holds the tools' raw outputs. Its keys name a program by path, size and time, so a hit
//! starts no process. Failures are not stored: what mends one is seldom in the key.

mod clang;
mod input;
mod nvcc;
mod status;

use std::ffi::OsStr;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use gpulint_hardware::{Target, Vendor};
pub use status::ToolStatus;

use crate::cache::Key;
use crate::environment::INCLUDE_PATHS;
use crate::files::{self, into_text};
use crate::headers::Headers;
use crate::process::{self, Output};
use crate::profile::{self, Profile};
use crate::search::{self, Found};
use crate::workspace::Workspace;
use crate::{
    BinaryError, Cache, Cancellation, Disassembly, Environment, Flags, KernelResources, Language,
    Switch, ToolError, binary, limits, listing, resources,
};

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(600);

/// The user's choices. None of them may come from a file of the linted project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolOptions {
    /// The program, or the root of its toolkit.
    pub nvcc: Option<PathBuf>,
    pub host_compiler: Option<PathBuf>,
    pub cache: Option<Cache>,
    /// For one run of one tool.
    pub time_limit: Duration,
    /// The bytes of address space for each process of a tool.
    pub memory_limit: u64,
    /// Runs tools at a low priority.
    pub in_background: bool,
    pub environment: Environment,
}

impl Default for ToolOptions {
    fn default() -> Self {
        let environment = Environment::of_process();
        let seconds =
            environment.value("GPULINT_TIME_LIMIT").and_then(|text| text.to_str()?.parse().ok());
        Self {
            nvcc: None,
            host_compiler: None,
            cache: Cache::of_user(&environment),
            time_limit: seconds.map_or(DEFAULT_TIME_LIMIT, Duration::from_secs),
            memory_limit: limits::of_tools(&environment),
            in_background: false,
            environment,
        }
    }
}

/// One translation unit to compile for one target.
#[derive(Clone, Copy, Debug, Hash)]
pub struct CompileRequest<'a> {
    /// Absolute. It names the text in the output and locates its headers, but is not read.
    pub path: &'a Path,
    pub text: &'a str,
    pub language: Language,
    pub flags: &'a Flags,
    pub target: Target,
    /// Kernels to emit even if nothing launches them, such as `ns::scale<float, 4>`.
    pub instances: &'a [String],
}

#[derive(Clone, Debug)]
pub struct CompilerOutput {
    /// `nvcc 13.0.88`.
    pub compiler: String,
    /// PTX for NVIDIA, the final assembly for AMD.
    pub assembly: String,
    /// The cubin or code object; empty where AMD's assembly says it all.
    pub cubin: Arc<[u8]>,
    pub kernels: Vec<KernelResources>,
}

/// How much of a cubin to disassemble. Each step costs one run of nvdisasm, about a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DisassemblyDetail {
    Instructions,
    LiveRegisters,
}

impl CompilerOutput {
    /// A cubin or code object from a binary, with the PTX that came with it, if any.
    pub fn of_image(code: &[u8], ptx: String) -> Result<Self, BinaryError> {
        let note = |start: &str| {
            let at = memchr::memmem::find(code, start.as_bytes())?;
            Some(String::from_utf8_lossy(code[at..].split(|&byte| byte == 0).next()?))
        };
        let of_nvcc =
            note("Cuda compilation tools").map(|text| named("nvcc", nvcc::version(&text)));
        let of_clang = || note("clang version ").map(|text| named("clang", clang::version(&text)));
        let compiler = of_nvcc.or_else(of_clang).unwrap_or_else(|| "the compiler".to_owned());
        Ok(Self {
            compiler,
            assembly: ptx,
            cubin: code.into(),
            kernels: binary::read_resources(code)?,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Toolchain {
    options: ToolOptions,
    nvcc: Found,
}

impl Toolchain {
    /// Looks for nvcc; the other tools are looked for when they are needed.
    pub fn new(options: ToolOptions) -> Self {
        Self { nvcc: search::nvcc(options.nvcc.as_deref(), &options.environment), options }
    }

    pub fn options(&self) -> &ToolOptions {
        &self.options
    }

    /// Fails, without starting a process, if a compiler for the vendor's targets is missing.
    pub fn check_compiler(&self, vendor: Vendor) -> Result<(), ToolError> {
        match vendor {
            Vendor::Nvidia => self.nvcc.clone().and_then(|_| self.host_compiler()).map(drop),
            Vendor::Amd => self.clang().map(drop),
        }
    }

    pub fn compile(
        &self,
        request: &CompileRequest,
        stop: &Cancellation,
    ) -> Result<CompilerOutput, ToolError> {
        let request = &CompileRequest { target: request.target.architecture(), ..*request };
        let compile = |request: &CompileRequest| match request.target.vendor() {
            Vendor::Nvidia => self.compile_with_nvcc(request, stop),
            Vendor::Amd => self.compile_with_clang(request, stop),
        };
        match compile(request) {
            // Nothing named a standard, and the compiler's own is C++17. If C++20 fails too, the first error stands.
            Err(error @ ToolError::Failed { .. }) if request.flags.standard.is_none() => {
                let flags = &Flags { standard: Some(20), ..request.flags.clone() };
                compile(&CompileRequest { flags, ..*request }).map_err(|second| {
                    if matches!(second, ToolError::Failed { .. }) { error } else { second }
                })
            }
            result => result,
        }
    }

    /// Runs ptxas on PTX that came without a cubin for the target.
    pub fn assemble(
        &self,
        ptx: &str,
        target: Target,
        stop: &Cancellation,
    ) -> Result<CompilerOutput, ToolError> {
        let ptxas = self.cuda_tool("ptxas")?.path;
        let produce = |workspace: &Workspace| {
            workspace.write(nvcc::PTX, ptx)?;
            let output = relocating_if_needed(false, |is_relocatable| {
                self.run(&ptxas, &nvcc::ptxas_arguments(target, is_relocatable), workspace, stop)
            })?;
            let version = self.run(&ptxas, &["--version"], workspace, stop)?.stdout;
            Ok([workspace.read(nvcc::CUBIN)?, output.stderr.into(), version.into()])
        };
        let key = (identity(&ptxas), ptx, target.architecture());
        let [cubin, log, version] = self.cached(key, |_| true, produce)?;
        let compiler = named("ptxas", nvcc::version(&into_text(version)));
        from_cubin(compiler, ptx.to_owned(), cubin, &into_text(log))
    }

    /// The SASS of a cubin, or the ISA of an AMD code object.
    pub fn disassemble(
        &self,
        code: &[u8],
        detail: DisassemblyDetail,
        stop: &Cancellation,
    ) -> Result<Disassembly, ToolError> {
        let dump = |program: &Path, options: &[&str]| {
            let produce = |workspace: &Workspace| {
                workspace.write("input.bin", code)?;
                let arguments = [options, &["input.bin"]].concat();
                Ok([self.run(program, &arguments, workspace, stop)?.stdout.into()])
            };
            let [text] = self.cached((identity(program), options, code), |_| true, produce)?;
            Ok::<_, ToolError>(into_text(text))
        };
        if binary::is_amd_code_object(code) {
            return Ok(Disassembly::from_amd_text(&dump(
                &self.llvm_objdump()?.path,
                &["-d", "-l"],
            )?));
        }
        let nvdisasm = self.cuda_tool("nvdisasm")?.path;
        let mut listing = listing::parse_sass(&dump(&nvdisasm, &["-c", "-gi"])?);
        listing.mark_spills(&binary::read_resources(code).unwrap_or_default());
        if detail == DisassemblyDetail::LiveRegisters {
            // This mode drops the lines, and fails on a cubin of another major version.
            match dump(&nvdisasm, &["-c", "-lrm", "count"]) {
                Ok(text) => listing.add_live_registers(&listing::parse_sass(&text)),
                Err(ToolError::Failed { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(listing)
    }

    /// Reads Nsight Compute's CSV export, or has `ncu` export a `.ncu-rep`.
    pub fn read_profile(&self, path: &Path, stop: &Cancellation) -> Result<Profile, ToolError> {
        let unreadable = |error: std::io::Error| ToolError::Unusable(error.to_string());
        let text = if path.extension().is_some_and(|extension| extension == "ncu-rep") {
            files::open(path).map_err(unreadable)?;
            let (report, ncu) = (files::absolute(path), self.cuda_tool("ncu")?.path);
            // It maps the whole report, which can be larger than any compiler's memory.
            let memory_limit = limits::address_space_limit().unwrap_or(u64::MAX);
            let options = ToolOptions { memory_limit, ..ToolOptions::clone(&self.options) };
            let export = |page: &str| {
                let arguments: Vec<_> = [OsStr::new("--import"), report.as_os_str()]
                    .into_iter()
                    .chain(page.split(' ').map(OsStr::new))
                    .collect();
                Ok::<_, ToolError>(
                    process::run(&ncu, &arguments, &Workspace::new()?, &options, stop)?.stdout,
                )
            };
            export(profile::EXPORT_OPTIONS)? + &export("--page raw --csv")?
        } else {
            files::read_text(path, 2048).map_err(unreadable)?
        };
        Profile::parse(&text).map_err(ToolError::Unusable)
    }

    fn compile_with_nvcc(
        &self,
        request: &CompileRequest,
        stop: &Cancellation,
    ) -> Result<CompilerOutput, ToolError> {
        let (program, host) = (self.nvcc.clone()?.path, self.host_compiler()?.path);
        if request.language == Language::Hip {
            return Err(ToolError::Unusable(
                "nvcc does not compile HIP; choose an AMD target with --arch".to_owned(),
            ));
        }
        let stages = [program.with_file_name("ptxas"), program.with_file_name("../nvvm/bin/cicc")];
        let programs = [&program, &host, &stages[0], &stages[1]].map(|path| identity(path));
        let [ptx, cubin, log] = self.cached_compilation(programs, request, |workspace| {
            let macros = nvcc::macros(request.flags);
            input::write(request, &macros, &nvcc::preprocessor_options(), workspace)?;
            let is_asked = request.flags.switches.contains(&Switch::RelocatableDeviceCode);
            let output = relocating_if_needed(is_asked, |is_relocatable| {
                let arguments = nvcc::arguments(request, &host, is_relocatable);
                self.run(&program, &arguments, workspace, stop)
            })?;
            Ok([workspace.read(nvcc::PTX)?, workspace.read(nvcc::CUBIN)?, output.stderr.into()])
        })?;
        let ptx = into_text(ptx);
        from_cubin(named("nvcc", nvcc::version(&ptx)), ptx, cubin, &into_text(log))
    }

    fn compile_with_clang(
        &self,
        request: &CompileRequest,
        stop: &Cancellation,
    ) -> Result<CompilerOutput, ToolError> {
        let (root, program) = search::rocm(&self.options.environment)?;
        let tools = (identity(&program.path), &root);
        let [assembly, ..] = self.cached_compilation(tools, request, |workspace| {
            let macros: Vec<_> = request.flags.switch_macros().collect();
            input::write(
                request,
                &macros,
                &clang::write_cuda_headers(request, workspace)?,
                workspace,
            )?;
            self.run(&program.path, &clang::arguments(request, &root), workspace, stop)?;
            Ok([workspace.read(clang::ASSEMBLY)?, Vec::new(), Vec::new()])
        })?;
        let assembly = into_text(assembly);
        Ok(CompilerOutput {
            compiler: named("clang", clang::version(&assembly)),
            kernels: resources::from_amd_assembly(&assembly),
            assembly,
            cubin: Arc::default(),
        })
    }

    /// Like [`Self::cached`], for outputs that also depend on the headers that were read.
    fn cached_compilation(
        &self,
        tools: impl Hash,
        request: &CompileRequest,
        compile: impl FnOnce(&Workspace) -> Result<[Vec<u8>; 3], ToolError>,
    ) -> Result<[Vec<u8>; 3], ToolError> {
        let inherited = INCLUDE_PATHS.map(|name| self.options.environment.paths(name));
        let headers_of = |json: &[u8]| serde_json::from_slice::<Headers>(json).ok();
        let is_current = |[headers, ..]: &[Vec<u8>; 4]| {
            headers_of(headers).is_some_and(|headers| headers.are_current())
        };
        let [_, outputs @ ..] =
            self.cached((tools, inherited, request), is_current, |workspace| {
                let started = SystemTime::now();
                let [first, second, third] = compile(workspace)?;
                let rule = into_text(workspace.read(input::DEPENDENCIES)?);
                let search = input::search_path(request);
                let headers = Headers::record(&rule, request.text, &search, started);
                Ok([serde_json::to_vec(&headers).unwrap_or_default(), first, second, third])
            })?;
        Ok(outputs)
    }

    fn cached<const PARTS: usize>(
        &self,
        key: impl Hash,
        is_current: impl FnOnce(&[Vec<u8>; PARTS]) -> bool,
        produce: impl FnOnce(&Workspace) -> Result<[Vec<u8>; PARTS], ToolError>,
    ) -> Result<[Vec<u8>; PARTS], ToolError> {
        let Some(cache) = &self.options.cache else { return produce(&Workspace::new()?) };
        // What fails under a lower limit must not succeed only because an entry is there.
        let key = Key::of((key, self.options.memory_limit));
        if let Some(parts) = cache.get(&key).filter(is_current) {
            return Ok(parts);
        }
        let parts = produce(&Workspace::new()?)?;
        cache.put(&key, &parts);
        Ok(parts)
    }

    fn run(
        &self,
        program: &Path,
        arguments: &[impl AsRef<OsStr>],
        workspace: &Workspace,
        stop: &Cancellation,
    ) -> Result<Output, ToolError> {
        process::run(program, arguments, workspace, &self.options, stop)
    }

    fn without_cache(&self) -> Self {
        Self {
            options: ToolOptions { cache: None, ..self.options.clone() },
            nvcc: self.nvcc.clone(),
        }
    }

    fn host_compiler(&self) -> Found {
        search::host_compiler(self.options.host_compiler.as_deref(), &self.options.environment)
    }

    fn cuda_tool(&self, name: &'static str) -> Found {
        search::cuda_tool(name, &self.nvcc, &self.options.environment)
    }

    fn clang(&self) -> Found {
        search::rocm(&self.options.environment).map(|(_, clang)| clang)
    }

    fn llvm_objdump(&self) -> Found {
        search::llvm_objdump(&self.clang(), &self.options.environment)
    }
}

/// Stands for a program's version in a key.
fn identity(program: &Path) -> impl Hash + use<> {
    (program.to_owned(), program.metadata().ok().map(|file| (file.len(), file.modified().ok())))
}

fn named(program: &str, version: Option<&str>) -> String {
    version.map_or(program.to_owned(), |version| format!("{program} {version}"))
}

/// Code that calls into other files only builds as relocatable code, whether or not we were told.
fn relocating_if_needed(
    is_asked: bool,
    run: impl Fn(bool) -> Result<Output, ToolError>,
) -> Result<Output, ToolError> {
    match run(is_asked) {
        Err(ToolError::Failed { log, .. }) if !is_asked && nvcc::needs_relocation(&log) => {
            run(true)
        }
        result => result,
    }
}

fn from_cubin(
    compiler: String,
    assembly: String,
    cubin: Vec<u8>,
    log: &str,
) -> Result<CompilerOutput, ToolError> {
    let mut kernels = binary::read_resources(&cubin)
        .map_err(|error| ToolError::Unusable(format!("the cubin of {compiler} is {error}")))?;
    resources::add_ptxas_report(&mut kernels, log);
    crate::remarks::add(&mut kernels, log, &assembly);
    Ok(CompilerOutput { compiler, assembly, cubin: cubin.into(), kernels })
}
