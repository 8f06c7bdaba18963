//! The command line. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint};
use gpulint_engine::{CompileMode, Severity, Target, select_rules};

const EXIT_STATUS: &str = "Exit status: 0 if nothing reaches --fail-on, 1 for findings, 2 for \
                           misuse, bad settings or an input that could not be read.";

/// A linter and language server for GPU code
#[derive(Parser)]
#[command(name = "gpulint", version, after_help = EXIT_STATUS, max_term_width = 100)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    #[arg(help_heading = "Output")]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find slow and incorrect GPU code
    #[command(args_override_self = true, after_help = EXIT_STATUS)]
    Check(Check),
    /// Show each kernel's time, bound, occupancy, memory costs and divergence
    #[command(args_override_self = true)]
    Report(Report),
    /// Work out how many blocks of a given size fit on a multiprocessor
    Occupancy(OccupancyOptions),
    /// Describe a rule, or list them all
    Explain {
        /// A rule's name, such as bank-conflict
        rule: Option<String>,
    },
    /// Show the compilers, settings and compile database that were found, and what is missing
    Doctor(Doctor),
    /// Run the language server on stdin and stdout
    Server(Server),
    /// Print the JSON schema of gpulint.toml
    Schema,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print each kernel's IR, trace and facts, in a form that may change
    #[command(hide = true)]
    Dump(Dump),
}

#[derive(Args)]
pub struct Dump {
    #[command(flatten)]
    pub analysis: AnalysisOptions,
    /// Only the kernels whose name contains this
    #[arg(long, default_value = "")]
    pub kernel: String,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub analysis: AnalysisOptions,
    /// How to print the findings
    #[arg(long, default_value = "text", help_heading = "Output")]
    pub format: FindingsFormat,
    /// Show the hints too, which the text only counts when a folder is checked
    #[arg(long, help_heading = "Output")]
    pub hints: bool,

    /// Run only these rules or categories, comma-separated; also `default` and `all`
    #[arg(long, value_name = "RULES", value_parser = rule_list, help_heading = "Rules")]
    pub select: Vec<RuleList>,
    /// Leave out these rules or categories, comma-separated
    #[arg(long, value_name = "RULES", value_parser = rule_list, help_heading = "Rules")]
    pub ignore: Vec<RuleList>,
    /// The least severity that gives exit status 1
    #[arg(long, value_name = "SEVERITY", default_value = "warning", help_heading = "Rules")]
    pub fail_on: FailOn,
    /// Apply the safe fixes, and report what is left
    #[arg(long, conflicts_with = "diff", help_heading = "Fixes")]
    pub fix: bool,
    /// With --fix or --diff, include fixes that may change a result
    #[arg(long, help_heading = "Fixes")]
    pub unsafe_fixes: bool,
    /// Print the fixes as a patch and change nothing; exit status 1 if there are any
    #[arg(long, conflicts_with_all = ["baseline", "write_baseline"], help_heading = "Fixes")]
    pub diff: bool,
    /// Report only new findings, and kernels whose resources got worse
    #[arg(long, value_name = "FILE", help_heading = "Baseline")]
    pub baseline: Option<PathBuf>,
    /// Record today's findings and kernel resources as accepted
    #[arg(long, value_name = "FILE", help_heading = "Baseline")]
    #[arg(conflicts_with_all = ["shard", "changed_since"])]
    pub write_baseline: Option<PathBuf>,
}

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    pub analysis: AnalysisOptions,
    /// How to print the report
    #[arg(long, default_value = "text", help_heading = "Output")]
    pub format: ReportFormat,
    /// Show only kernels whose name contains this text (repeatable)
    #[arg(long, value_name = "TEXT", help_heading = "Output")]
    pub kernel: Vec<String>,
}

/// What `check` and `report` share.
#[derive(Args)]
pub struct AnalysisOptions {
    /// Folders, source files, PTX or binaries with device code; `-` is stdin
    #[arg(value_name = "PATH", default_value = ".", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// A target such as sm_90, gfx942, h100 or rtx4090 (repeatable) [default: the settings, the
    /// compile database, the input's own, or sm_80]
    #[arg(long, value_name = "TARGET", value_delimiter = ',')]
    pub arch: Vec<Target>,
    /// Search this folder for headers (repeatable)
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub includes: Vec<PathBuf>,
    /// Define a macro (repeatable)
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// The C++ standard, such as c++20
    #[arg(long = "std", value_name = "STANDARD")]
    pub standard: Option<gpulint_engine::CppStandard>,
    /// The block shape of kernels whose launch is not known
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = block_shape)]
    pub block: Option<[u32; 3]>,
    /// The grid of kernels whose launch does not give one
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = block_shape)]
    pub grid: Option<[u32; 3]>,

    /// A value for the kernel parameters of this name, where the launch gives none (repeatable)
    #[arg(long = "arg", value_name = "NAME=VALUE", value_delimiter = ',', value_parser = argument)]
    pub arguments: Vec<(String, String)>,

    /// Show this Nsight Compute export (CSV or .ncu-rep) beside the predictions
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// The path that stdin stands for, which decides its headers and settings [default: stdin.cu]
    #[arg(long, value_name = "PATH")]
    pub stdin_filename: Option<PathBuf>,
    /// Take only inputs that changed since the branch left this git revision, or that read a file
    /// that did
    #[arg(long, value_name = "REV")]
    pub changed_since: Option<String>,
    /// Take only the I-th of N equal parts of the inputs, counting from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub environment: EnvironmentOptions,
    /// Write the result to this file instead of stdout
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Leave out the summary, notes and progress
    #[arg(short, long, conflicts_with = "verbose", help_heading = "Output")]
    pub quiet: bool,
    /// Show every note, and every reason why a kernel was not analysed whole
    #[arg(short, long, help_heading = "Output")]
    pub verbose: bool,
}

/// The settings file and the compilers.
#[derive(Args)]
pub struct EnvironmentOptions {
    /// Use these settings instead of the nearest gpulint.toml
    #[arg(long, value_name = "FILE", conflicts_with = "no_config")]
    pub config: Option<PathBuf>,
    /// Read no gpulint.toml
    #[arg(long)]
    pub no_config: bool,
    /// Whether to add the vendor compiler's evidence: where one is found, or fail without it, or
    /// not at all [default: the settings; or auto for named files and with a baseline, and never
    /// for files found in a folder]
    #[arg(long, value_name = "WHEN", help_heading = "Compiler")]
    pub compile: Option<Compile>,
    /// The nvcc to run [default: from $CUDA_HOME, $CUDA_PATH, PATH, the usual folders or Python's
    /// packages]
    #[arg(long, value_name = "PROGRAM", help_heading = "Compiler")]
    pub nvcc: Option<PathBuf>,
    /// The C++ compiler that nvcc uses
    #[arg(long, value_name = "PROGRAM", help_heading = "Compiler")]
    pub host_compiler: Option<PathBuf>,
    /// Neither read nor write the on-disk cache
    #[arg(long, help_heading = "Compiler")]
    pub no_cache: bool,
}

#[derive(Args)]
pub struct OccupancyOptions {
    /// A target such as sm_90, gfx942 or h100
    #[arg(long, value_name = "TARGET")]
    pub arch: Target,
    /// Threads in a block, as a number or a shape
    #[arg(long, value_name = "THREADS", value_parser = block_shape)]
    pub block: [u32; 3],
    /// Registers for each thread (VGPRs on AMD)
    #[arg(long, value_name = "N")]
    pub registers: u32,
    /// Static plus dynamic shared memory of a block, with the opt-in taken as given
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    pub shared: u64,
    /// How to print the result
    #[arg(long, default_value = "text", help_heading = "Output")]
    pub format: PlainFormat,
}

#[derive(Args)]
pub struct Doctor {
    /// The folder or file whose project to look at
    #[arg(default_value = ".")]
    pub path: PathBuf,
    #[command(flatten)]
    pub environment: EnvironmentOptions,
}

#[derive(Args)]
pub struct Server {
    /// Many editors pass this; there is no other transport.
    #[arg(long = "stdio", hide = true)]
    _stdio: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum FindingsFormat {
    Text,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PlainFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Compile {
    Auto,
    Always,
    Never,
}

impl From<Compile> for CompileMode {
    fn from(choice: Compile) -> Self {
        match choice {
            Compile::Auto => Self::Auto,
            Compile::Always => Self::Always,
            Compile::Never => Self::Never,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
    Hint,
}

impl From<FailOn> for Severity {
    fn from(choice: FailOn) -> Self {
        match choice {
            FailOn::Error => Self::Error,
            FailOn::Warning => Self::Warning,
            FailOn::Hint => Self::Hint,
        }
    }
}

/// The rules that one `--select` or `--ignore` names.
pub type RuleList = Vec<&'static str>;

fn rule_list(text: &str) -> Result<RuleList, String> {
    let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
    let rules = names.map(select_rules).collect::<Result<Vec<_>, _>>()?.concat();
    if rules.is_empty() { Err("it names no rule".to_owned()) } else { Ok(rules) }
}

fn argument(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, such as n=4096")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

fn block_shape(text: &str) -> Result<[u32; 3], String> {
    let mut shape = [1; 3];
    for (axis, size) in text.split([',', 'x']).enumerate() {
        let size = size.trim().parse().ok().filter(|&size| size > 0);
        let (slot, size) = shape.get_mut(axis).zip(size).ok_or_else(|| {
            "expected one to three positive numbers, such as 256 or 32,8".to_owned()
        })?;
        *slot = size;
    }
    Ok(shape)
}

#[derive(Clone, Copy)]
pub struct Shard {
    /// From 0.
    pub index: usize,
    pub count: usize,
}

fn shard(text: &str) -> Result<Shard, String> {
    let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
    match numbers {
        Some((number, count)) if (1..=count).contains(&number) => {
            Ok(Shard { index: number - 1, count })
        }
        _ => Err("expected I/N with I from 1 to N, such as 2/4".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_definition_is_consistent() {
        CommandLine::command().debug_assert();
    }

    #[test]
    fn a_block_has_one_to_three_positive_sizes() {
        assert_eq!(block_shape("256"), Ok([256, 1, 1]));
        assert_eq!(block_shape("32, 8"), Ok([32, 8, 1]));
        assert_eq!(block_shape("8x8x4"), Ok([8, 8, 4]));
        for bad in ["", "0", "32,", "-1", "1,2,3,4", "99999999999"] {
            assert!(block_shape(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn shards_count_from_one() {
        assert!(matches!(shard("2/4"), Ok(Shard { index: 1, count: 4 })));
        for bad in ["0/4", "5/4", "1/0", "1", "a/b"] {
            assert!(shard(bad).is_err(), "{bad}");
        }
    }
}
