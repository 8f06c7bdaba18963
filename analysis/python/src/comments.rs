//! `# gpulint: ...` comments, and the Python that each one applies to.

use gpulint_syntax::HostComment;
use tree_sitter::Node;

use crate::tree::{descendants, spelling};

/// A comment applies to the statement that it ends or to its own line; one on a line of its own, to what
/// starts next.
pub(crate) fn find(source: &str, root: Node<'_>) -> Vec<HostComment> {
    if !source.contains("gpulint:") {
        return Vec::new();
    }
    let (mut found, mut waiting) = (Vec::new(), Vec::new());
    let mut statement = 0..0;
    for node in descendants(root) {
        let at = node.byte_range();
        match node.kind() {
            "comment" if spelling(source, node).contains("gpulint:") => {
                let line = source[..at.start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
                if source[line..at.start].trim().is_empty() {
                    waiting.push(at);
                } else {
                    let ends_statement = (line..=at.start).contains(&statement.end);
                    let start = if ends_statement { statement.start } else { line };
                    found.push(HostComment { target: start..at.end, at });
                }
            }
            "comment" | "block" | "module" => {}
            kind => {
                let comments = waiting.drain(..);
                found.extend(
                    comments.map(|comment| HostComment { at: comment, target: at.clone() }),
                );
                if matches!(kind, "expression_statement" | "return_statement") {
                    statement = at;
                }
            }
        }
    }
    found
}
