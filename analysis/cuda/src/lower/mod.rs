//! From statements and expressions to IR, in one pass that also works out their types.
//!
//! There is no typed tree. Where only a type or a constant is wanted, as in `sizeof` or a template
//! argument, the expression is lowered into a scratch body that is then dropped or run.

mod assembly;
mod assertions;
mod body;
mod builtins;
mod calls;
mod casts;
mod conditions;
mod constructors;
mod conversions;
mod destructors;
mod expressions;
mod external;
mod function;
mod initializers;
mod inlining;
mod lambdas;
mod launches;
mod logical;
mod loops;
mod lowerer;
mod meaning;
mod members;
mod memory;
mod operators;
mod scratch;
mod statements;
mod statics;
mod tidy;
mod unknown;
mod value;
mod variables;

pub use body::Body;
pub use expressions::integer_literal;
pub use lambdas::Closure;
pub use lowerer::Lowerer;
pub use statics::Storage;
pub use value::{Element, Value, ValueKind};
