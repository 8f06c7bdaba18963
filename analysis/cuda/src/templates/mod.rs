//! Templates. Nothing is substituted into syntax: an instance is the template's syntax read in a
//! scope that binds its parameters. To deduce arguments, the parameters are bound to placeholders,
//! which gives a *pattern* to match against real types.

mod arguments;
mod class_deduction;
mod constraints;
mod deduction;
mod instances;
mod packs;
mod parameters;
mod specializations;

pub use arguments::ResolvedArgument;
pub use constraints::{Constrained, conjunction};
pub use deduction::Deduction;
pub use instances::{TemplateId, Templates};
pub use packs::PackExpansion;
