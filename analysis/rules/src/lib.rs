//! The rules: their documentation, checks and fixes.
//!
//! A rule is one file. It asks the evaluator's facts a question, and knows nothing of parsing,
//! files or processes. It is silent where the fact that it needs is unknown. It may propose fixes,
//! which the engine tries on a copy before anyone sees them.
//!
//! - `memory`, `execution`, `correctness`, `host` and `project` hold the rules. `registry` lists
//!   them, and `documentation` makes their pages.
//! - `context` is what a rule is given: the types of `kernel`, `resources` and `compiled`, the
//!   user's `text`, and `thresholds`.
//! - `finding` and `fix` are what it gives back. `phrase` words the one, and `fixes` builds the
//!   other. `gain` asks the timing model what a finding is worth.

mod compiled;
mod context;
mod correctness;
mod documentation;
mod execution;
mod finding;
mod fix;
mod fixes;
mod gain;
mod host;
mod kernel;
mod memory;
pub mod phrase;
mod project;
mod registry;
mod resources;
mod text;
mod thresholds;

pub use compiled::{Compiled, KernelLanguage, Listing, ListingLine, MachineCounts};
pub use context::{Code, HostContext, KernelContext, Sources};
pub use documentation::Example;
pub use finding::{Finding, Findings, Label, Occurrence, Severity};
pub use fix::{Condition, Edit, Fix, Safety};
pub use fixes::outline::Outline;
pub use fixes::scan;
pub use gain::{Cause, Gain};
pub use kernel::{Analysis, BlockSource, Instance, Kernel, LaunchSite, NO_INSTANCE};
pub use project::{Build, DeviceCode};
pub(crate) use registry::rule;
pub use registry::{Category, Rule};
pub use resources::{Evidence, Resources, Spills};
pub use text::SourceText;
pub use thresholds::{Budget, Thresholds};
