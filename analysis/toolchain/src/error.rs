//! Why a tool gave no result, in one line that says what to do about it.

use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ToolError {
    /// The search found no such tool. That is normal on a machine without a toolkit.
    #[error("{tool} was not found; {advice}")]
    Missing { tool: &'static str, advice: &'static str },
    /// The toolkit is there, but not the C++ compiler that it needs.
    #[error("a host compiler was not found; {advice}")]
    MissingHostCompiler { advice: &'static str },
    /// The tool could not be started, or the one that the user named does not exist.
    #[error("{0}")]
    Unusable(String),
    /// The tool rejected its input. `log` is all that it printed.
    #[error("{summary}")]
    Failed { summary: String, log: String },
    #[error(
        "{tool} was stopped after {} s; GPULINT_TIME_LIMIT sets the seconds allowed",
        limit.as_secs()
    )]
    TimedOut { tool: String, limit: Duration },
    #[error(
        "{tool} needs more than its limit of {} MB of memory; GPULINT_MEMORY_LIMIT sets the \
         megabytes allowed, up to those of `ulimit -v`",
        limit >> 20
    )]
    OutOfMemory { tool: String, limit: u64 },
    #[error("cancelled")]
    Cancelled,
}

/// Headers that NVIDIA ships apart from the compiler, and the wheels that hold them.
const LIBRARY_HEADERS: [(&str, &str); 8] = [
    ("cublas", "nvidia-cublas"),
    ("cufft", "nvidia-cufft"),
    ("curand", "nvidia-curand"),
    ("cusolver", "nvidia-cusolver"),
    ("cusparse", "nvidia-cusparse"),
    ("nvrtc", "nvidia-cuda-nvrtc"),
    ("nvtx3/", "nvidia-nvtx"),
    ("cuda_profiler_api", "nvidia-cuda-profiler-api"),
];

const LONGEST_QUOTE: usize = 300;

impl ToolError {
    pub(crate) fn failed(tool: &str, log: String) -> Self {
        let marks = ["error:", "error #", "error   :", "fatal", "No such file"];
        let first = log.lines().find(|line| marks.iter().any(|mark| line.contains(mark)));
        let line = first.or(log.lines().next_back()).unwrap_or("it printed nothing");
        let words = line.split_whitespace().collect::<Vec<_>>().join(" ");
        let quote: String = words.chars().filter(|c| !c.is_control()).take(LONGEST_QUOTE).collect();
        let summary = match (missing_header(line), advice(line)) {
            (Some(header), _) => {
                format!("{tool} cannot find `{header}`; {}", header_advice(header))
            }
            (_, Some(advice)) => format!("{tool} failed: {quote}; {advice}"),
            (None, None) => format!("{tool} failed: {quote}"),
        };
        Self::Failed { summary, log }
    }
}

/// Whether a failed tool's log says that an allocation was refused.
pub(crate) fn tells_of_no_memory(log: &str) -> bool {
    const MARKS: [&str; 6] = [
        "out of memory",
        "memory exhausted",
        "cannot allocate memory",
        "memory allocation failure",
        "std::bad_alloc",
        "failed to map segment",
    ];
    // Compilers indent the source lines that they quote.
    let messages = log.lines().filter(|line| !line.starts_with(char::is_whitespace));
    messages.map(str::to_lowercase).any(|line| MARKS.iter().any(|mark| line.contains(mark)))
}

/// The header in gcc's or clang's message that one is missing.
fn missing_header(line: &str) -> Option<&str> {
    let (_, message) = line.split_once("fatal error: ")?;
    let name = message.strip_suffix(": No such file or directory");
    name.or_else(|| message.strip_prefix('\'')?.strip_suffix("' file not found"))
}

fn header_advice(header: &str) -> String {
    match LIBRARY_HEADERS.iter().find(|(prefix, _)| header.starts_with(prefix)) {
        Some((_, wheel)) => format!("add its folder with -I, or run `pip install {wheel}`"),
        None if header.starts_with("hip/") => "set ROCM_PATH to a ROCm installation".to_owned(),
        None => "add its folder with -I, or provide a compile_commands.json".to_owned(),
    }
}

fn advice(line: &str) -> Option<&'static str> {
    let table = [
        ("Unsupported gpu architecture", "choose another --arch, or another toolkit with --nvcc"),
        (
            "unsupported HIP gpu architecture",
            "choose another --arch, or a newer ROCm with ROCM_PATH",
        ),
        ("not supported on .target", "choose the --arch that the code is for, such as sm_90a"),
        ("requires .target", "choose the --arch that the code is for"),
        ("Unsupported .version", "choose a newer toolkit with --nvcc"),
        ("host compiler", "name a working g++ with --host-compiler"),
        ("cc1plus", "install g++, or name one with --host-compiler"),
        ("ROCm device library", "set ROCM_PATH to a ROCm installation"),
        ("is undefined", "if the build defines it, add -D or provide a compile_commands.json"),
        ("#error", "if the build sets macros, add -D or provide a compile_commands.json"),
    ];
    table.into_iter().find(|(mark, _)| line.contains(mark)).map(|(_, advice)| advice)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(log: &str) -> String {
        ToolError::failed("nvcc", log.to_owned()).to_string()
    }

    #[test]
    fn a_failure_is_one_line_with_advice() {
        assert_eq!(
            summary(
                "k.cu:1:10: fatal error: cublas_v2.h: No such file or directory\n 1 | #include"
            ),
            "nvcc cannot find `cublas_v2.h`; add its folder with -I, or run \
             `pip install nvidia-cublas`"
        );
        assert_eq!(
            summary("k.cu(1): warning #177-D: unused\nk.cu(2): error: expected a \";\"\n  int x\n"),
            "nvcc failed: k.cu(2): error: expected a \";\""
        );
        assert!(summary("k.hip:1:1: fatal error: 'a/b.h' file not found").contains("`a/b.h`"));
        assert!(summary("nvcc fatal   : Unsupported gpu architecture 'sm_70'").contains("--arch"));
    }
}
