//! Decoding, preprocessing and parsing of CUDA and HIP source.
//!
//! ```text
//! bytes ─ decode ─ SourceFile ─ preprocess ─ split ─ Item ─ mask ─ tree-sitter ─ ast::Ast
//!                               └─ Frontend::unit ─┘        └──── Item::ast, on demand ───┘
//! ```
//!
//! Broken input is normal: every step returns what it understood, with notes on the rest. The crate
//! knows nothing of the disk (files come through [`Files`]) and resolves no names.

mod annotation;
pub mod ast;
mod cache;
mod conditionals;
mod embedded;
mod encoding;
mod frontend;
mod items;
mod lexemes;
mod lexer;
pub mod limits;
mod lines;
mod literal;
mod lookahead;
mod name;
mod options;
mod parse;
mod predefined;
mod prelude;
mod preprocess;
mod project;
mod source;
mod token;

pub use annotation::{Annotation, AnnotationKind};
pub use conditionals::{BranchId, Conditionals, HiddenKernel, InactiveCode};
pub use embedded::{Embedded, EmbeddedSegment, EmbeddedUnit, HostComment};
pub use encoding::{Encoding, decode};
pub use frontend::{Frontend, TranslationUnit};
pub use items::{Change, Instantiation, Item, forget_parses, forget_replaced};
pub use lexemes::{Lexeme, LexemeKind, lexemes};
pub use lines::LineIndex;
pub use lookahead::Lookahead;
pub use name::Symbol;
pub use options::{CudaCompiler, Dialect, MacroFlag, Pass, Platform, PreprocessOptions};
pub use parse::parse_template_arguments;
pub use prelude::{Prelude, PreludePart};
pub use project::{HeaderIndex, IncludeGraph, Scan, WordFilter, scan};
pub use source::{Files, SourceFile};
