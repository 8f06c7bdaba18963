//! Stage 5: the facts of each job, from the evaluator and from a compiler.
//!
//! Compilers stay outside salsa: they are slow, and read the disk without it.

mod background;
mod cache;
mod compiler;
mod includes;
mod kernels;
mod obstacle;
mod open_file;

pub use background::{CompileJob, CompileResult};
pub(crate) use cache::CompiledCache;
pub use compiler::toolchain;
pub(crate) use compiler::{analyse_input, refine};
pub(crate) use kernels::{Evaluated, Evaluations, Evaluator, evaluate};
pub use obstacle::CompileObstacle;
pub(crate) use open_file::OpenFile;
