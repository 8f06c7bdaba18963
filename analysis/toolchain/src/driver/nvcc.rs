//! The command lines of nvcc and ptxas.

use std::ffi::OsString;
use std::path::Path;

use gpulint_hardware::{Target, Variant};

use super::{CompileRequest, input};
use crate::{Compiler, Flags, Macro, Switch};

pub(super) const PTX: &str = "gpulint-input.ptx";
pub(super) const CUBIN: &str = "output.cubin";

/// For the response file. nvcc's own `-MD` would preprocess the file a second time.
pub(super) fn preprocessor_options() -> String {
    format!("-MD -MF {}\n", input::DEPENDENCIES)
}

/// One run gives the cubin, ptxas's report and, through `-keep`, the PTX.
pub(super) fn arguments(
    request: &CompileRequest,
    host_compiler: &Path,
    is_relocatable: bool,
) -> Vec<OsString> {
    // The last three only make nvcc accept more.
    let fixed = "-cubin -keep -lineinfo -w -Xptxas -v \
                 -allow-unsupported-compiler -expt-relaxed-constexpr -extended-lambda";
    let mut words: Vec<String> = fixed.split(' ').map(str::to_owned).collect();
    let flags = request.flags;
    words.extend(architecture_options(request));
    words.extend(flags.standard.map(|year| match year {
        11 | 14 | 17 => format!("-std=c++{year}"),
        3 | 98 => "-std=c++03".to_owned(),
        _ => "-std=c++20".to_owned(),
    }));
    words.extend(flags.max_registers.map(|count| format!("-maxrregcount={count}")));
    words.extend(flags.switches.iter().filter_map(|&switch| option(switch)).map(str::to_owned));
    words.extend(is_relocatable.then(|| "-rdc=true".to_owned()));
    let files = ["-Xcompiler", input::RESPONSE_ARGUMENT, input::SOURCE, "-o", CUBIN, "-ccbin"];
    let words = words.into_iter().map(OsString::from).chain(files.map(OsString::from));
    words.chain([host_compiler.into()]).collect()
}

/// The source is compiled as the build's virtual architecture, and assembled for the target.
fn architecture_options(request: &CompileRequest) -> Vec<String> {
    let Some(gpu) = request.target.cuda_arch() else { return Vec::new() };
    let source = request.flags.virtual_arch.unwrap_or(gpu);
    let is_own_name = source.is_same_gpu(gpu) && gpu.variant != Variant::Specific;
    let real = if is_own_name { source } else { gpu };
    vec![format!("-arch={}", source.virtual_name()), format!("-code={}", real.real_name())]
}

/// The macros in which this command line differs from the build's.
pub(super) fn macros(flags: &Flags) -> Vec<Macro> {
    let list = Vec::from_iter(flags.virtual_capabilities.iter().map(|each| format!("{each}0")));
    let list = (list.len() > 1).then(|| format!("__CUDA_ARCH_LIST__={}", list.join(",")));
    let always_given = [Switch::RelaxedConstexpr, Switch::ExtendedLambda];
    let always_defined = always_given.iter().flat_map(|switch| switch.macros(Compiler::Nvcc));
    let undefined = always_defined.map(|name| Macro::undefine(name));
    let undefined = undefined.filter(|_| flags.compiler == Some(Compiler::Nvcc));
    undefined.chain(flags.switch_macros()).chain(list.as_deref().map(Macro::define)).collect()
}

fn option(switch: Switch) -> Option<&'static str> {
    Some(match switch {
        Switch::FastMath => "-use_fast_math",
        Switch::FlushDenormals => "-ftz=true",
        Switch::ApproximateDivision => "-prec-div=false",
        Switch::ApproximateSquareRoot => "-prec-sqrt=false",
        Switch::NoFusedMultiplyAdd => "-fmad=false",
        Switch::RestrictParameters => "-restrict",
        Switch::ExtraVectorization => "-extra-device-vectorization",
        Switch::PerThreadDefaultStream => "-default-stream=per-thread",
        _ => return None,
    })
}

pub(super) fn ptxas_arguments(target: Target, is_relocatable: bool) -> Vec<String> {
    let mut words = vec![format!("-arch={}", target.architecture())];
    words.extend(["-v", "-lineinfo", PTX, "-o", CUBIN].map(str::to_owned));
    words.extend(is_relocatable.then(|| "-c".to_owned()));
    words
}

/// Whether a failure says that the code is meant to be linked with other device code.
pub(super) fn needs_relocation(log: &str) -> bool {
    log.contains("Unresolved extern") || log.contains("separate compilation")
}

/// `13.0.88`, from the comment that heads nvcc's PTX or from `--version`.
pub(super) fn version(text: &str) -> Option<&str> {
    text.lines()
        .take(12)
        .find_map(|line| Some(line.split_once("release ")?.1.split_once(", V")?.1.trim()))
}
