//! Finds the CUDA in a Python file's strings, without running it.
//!
//! ```text
//! tree-sitter ─ statements, expressions ─ frameworks ─ unit ─ unknowns ─ EmbeddedUnit
//!               └─ value, text, literal ─┘
//! ```
//!
//! An abstract interpreter follows strings and integers to the calls that compile and launch kernels. Each
//! compiled string becomes a translation unit, with its options as `#define`s and its launches as host code.

mod comments;
mod expressions;
mod formatting;
mod frameworks;
mod literal;
mod statements;
mod text;
mod tree;
mod unit;
mod unknowns;
mod value;

use gpulint_syntax::Embedded;

/// Whether a file is worth parsing. Nearly all Python files fail this test.
pub fn may_hold_cuda(text: &str) -> bool {
    text.contains("__global__") && frameworks::MARKS.iter().any(|mark| text.contains(mark))
}

pub fn read(text: &str) -> Embedded {
    let mut parser = tree_sitter::Parser::new();
    let grammar = tree_sitter_python::LANGUAGE.into();
    parser.set_language(&grammar).expect("the grammar should fit the library");
    // Python ends a line at a lone carriage return too, and the grammar does not.
    let text =
        &text.split("\r\n").map(|line| line.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n");
    let tree = parser.parse(text, None).expect("nothing cancels the parse");
    let programs = statements::run(text, tree.root_node());
    let (known, unknown): (Vec<_>, Vec<_>) =
        programs.iter().partition(|program| program.is_readable());
    let is_unread = |at: &usize| known.iter().all(|program| program.call.start != *at);
    Embedded {
        units: known.iter().filter_map(|program| program.unit(text)).collect(),
        unread: unknown.iter().map(|program| program.call.start).filter(is_unread).collect(),
        syntax_error: tree::descendants(tree.root_node())
            .find(|node| node.is_error() || node.is_missing())
            .map(|node| node.start_byte()),
        comments: comments::find(text, tree.root_node()),
    }
}
