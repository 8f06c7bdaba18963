//! The intermediate representation that CUDA source and PTX are lowered to.
//!
//! A [`Program`] is a set of functions, each a control-flow graph over mutable registers (not SSA),
//! and the memory objects that they name. It holds no positions: instructions carry a [`SiteId`]
//! into a [`SourceMap`] that lives beside it, so a kernel that only moved has an equal program and
//! its evaluation can be reused.
//!
//! # Conventions
//!
//! - Registers hold scalars. An aggregate lives in an [`Object`]; it is passed as the address of a
//!   copy that the caller owns, and returned through an address passed as the first argument.
//! - Integers have a width but no sign; the operations that care say which they mean.
//! - A front end may keep every variable in a [`Space::Local`] object. The evaluator moves the
//!   scalars whose address never escapes into registers.
//! - What a front end does not understand becomes [`Op::Unsupported`], never a guess.

mod arithmetic;
mod asynchronous;
mod availability;
mod builder;
mod external;
pub mod fold;
mod instruction;
mod intrinsic;
mod paths;
mod print;
mod problem;
mod program;
mod simplify;
mod source_map;
mod sync;

pub use arithmetic::{Integer, float_binary};
pub use asynchronous::{Async, AsyncUnit, BulkCopy, CopyExtent, MbarrierOp, SharedMatrix};
pub use availability::{Availability, Support};
pub use builder::FunctionBuilder;
pub use external::{Allocator, External, HostEffect, Library};
pub use instruction::*;
pub use intrinsic::{ComputeClass, Intrinsic};
pub use paths::normalize;
pub use problem::{Problem, Problems};
pub use program::*;
pub use simplify::fold_helpers;
pub use source_map::*;
pub use sync::Sync;

/// An identifier or other short text, cheap to clone.
pub type Name = std::sync::Arc<str>;

/// Declares a typed index into one of a program's tables.
#[macro_export]
macro_rules! index_type {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        $visibility struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

/// A program with the positions of its sites.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lowered {
    pub program: std::sync::Arc<Program>,
    pub map: SourceMap,
}
