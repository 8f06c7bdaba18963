//! PTX text to syntax that borrows from it.

mod declaration;
mod expression;
mod lexer;
mod module;
mod scalar;
mod statement;

pub(crate) use declaration::{StateSpace, Variable};
pub(crate) use expression::{Expression, initial_values};
pub(crate) use module::Routine;
pub use module::{Module, ParseError};
pub(crate) use scalar::{Class, Scalar};
pub(crate) use statement::{Instruction, Location, Statement, Text, statements};
