//! Joins what compilers, binaries and profiles say to the facts that the source gave.
//!
//! A job here holds all that it needs, so it can run while the user goes on editing.
//!
//! | Module | Its job |
//! |---|---|
//! | `unit`, `symbols`, `spelling` | compile a translation unit, and pair its instances with the compiler's kernels |
//! | `output`, `code`, `standalone` | read a compiler's output; make an analysis of it alone |
//! | `accesses`, `machine`, `counts`, `chain` | merge the facts of PTX and SASS into those of the source |
//! | `binary`, `triton` | inputs that have no CUDA source |
//! | `cache`, `moves` | keep the results while the user types |
//! | [`report`] | the joined facts of a kernel, with every place resolved |
//! | `profile` | what Nsight Compute measured, set beside a report's predictions |

mod accesses;
mod binary;
mod cache;
mod chain;
mod code;
mod counts;
mod machine;
mod moves;
mod output;
mod profile;
pub mod report;
mod spelling;
mod standalone;
mod symbols;
mod tools;
mod triton;
mod unit;

pub use binary::{BinaryContents, BinaryImage, BinaryJob, check_build};
pub use cache::{CachedInstance, CachedPython, CachedUnit, Texts};
use gpulint_ir::Name;
use gpulint_rules::{Analysis, Finding, Kernel};
pub use profile::apply_profile;
pub use tools::{CompileMode, Detail, Preferences, Tools};
pub use triton::TritonJob;
pub use unit::{Refined, UnitJob};

/// What compiled code adds to a check.
#[derive(Default)]
pub struct Additions {
    /// The kernels that are known from compiled code alone.
    pub analyses: Vec<Analysis>,
    /// The kernels of which there is no usable code, each with the reason.
    pub unanalysed: Vec<(Kernel, Name)>,
    /// About the build as a whole.
    pub findings: Vec<Finding>,
    pub contents: Option<BinaryContents>,
}
