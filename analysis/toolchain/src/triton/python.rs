//! The functions of a Python file, and which of them are Triton kernels.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use tree_sitter::{Node, Parser, Tree};

pub struct PythonModule {
    text: Arc<str>,
    tree: Tree,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PythonFunction {
    pub name: String,
    /// From its `def`.
    pub lines: RangeInclusive<u32>,
    /// Under `triton.autotune` or one of TorchInductor's heuristics.
    pub is_autotuned: bool,
}

/// `root` and what is below it, in the order of the text, without the nodes that `is_skipped` holds for
/// and all below those.
pub(super) fn descendants<'t>(root: Node<'t>, is_skipped: fn(&Node<'_>) -> bool) -> Vec<Node<'t>> {
    let (mut found, mut waiting) = (Vec::new(), vec![root]);
    while let Some(node) = waiting.pop() {
        found.push(node);
        let first = waiting.len();
        waiting.extend(node.children(&mut node.walk()).filter(|child| !is_skipped(child)));
        waiting[first..].reverse();
    }
    found
}

pub(super) fn lines(node: Node<'_>) -> RangeInclusive<u32> {
    node.start_position().row as u32 + 1..=node.end_position().row as u32 + 1
}

impl PythonModule {
    pub fn parse(text: Arc<str>) -> Self {
        let mut parser = Parser::new();
        let grammar = tree_sitter_python::LANGUAGE.into();
        parser.set_language(&grammar).expect("the grammar should fit the library");
        let tree = parser.parse(&*text, None).expect("nothing cancels the parse");
        Self { text, tree }
    }

    pub(super) fn text(&self, node: Node<'_>) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub(super) fn field(&self, node: Node<'_>, name: &str) -> &str {
        node.child_by_field_name(name).map_or("", |child| self.text(child))
    }

    fn nodes(&self, kind: &str) -> Vec<Node<'_>> {
        let mut nodes = descendants(self.tree.root_node(), |_| false);
        nodes.retain(|node| node.kind() == kind);
        nodes
    }

    pub(super) fn definitions(&self) -> Vec<Node<'_>> {
        self.nodes("function_definition")
    }

    /// The dotted names of a function's decorators, without their arguments.
    fn decorators(&self, function: Node<'_>) -> Vec<&str> {
        let before = std::iter::successors(function.prev_sibling(), Node::prev_sibling);
        let decorators = before.take_while(|node| matches!(node.kind(), "decorator" | "comment"));
        let expressions = decorators.filter_map(|decorator| decorator.named_child(0));
        expressions.map(|it| self.text(it.child_by_field_name("function").unwrap_or(it))).collect()
    }

    pub(super) fn describe(&self, function: Node<'_>) -> PythonFunction {
        let tunes = |name: &&str| name.contains("autotune") || name.contains("triton_heuristics");
        PythonFunction {
            name: self.field(function, "name").to_owned(),
            lines: lines(function),
            is_autotuned: self.decorators(function).iter().any(tunes),
        }
    }

    /// The ways in which this file can spell Triton's `jit`, as opposed to that of Numba or JAX.
    fn jit_spellings(&self) -> BTreeSet<String> {
        let mut spellings = BTreeSet::from(["triton.jit".to_owned(), "gluon.jit".to_owned()]);
        for import in [self.nodes("import_statement"), self.nodes("import_from_statement")].concat()
        {
            for item in import.children_by_field_name("name", &mut import.walk()) {
                let name = self.text(item.child_by_field_name("name").unwrap_or(item));
                let bound = self.text(item.child_by_field_name("alias").unwrap_or(item));
                let path = format!("{}.{name}", self.field(import, "module_name"));
                if path.split('.').any(|part| part == "triton") {
                    spellings.insert(bound.to_owned() + if name == "jit" { "" } else { ".jit" });
                }
            }
        }
        spellings
    }

    /// The `jit` functions that a program can launch. One that returns a value is a helper, and so is
    /// one that another `jit` function names, unless the file launches it too.
    pub fn kernels(&self) -> Vec<PythonFunction> {
        let (spellings, mut functions) = (self.jit_spellings(), self.definitions());
        functions.retain(|&it| self.decorators(it).iter().any(|name| spellings.contains(*name)));
        let body = |function: &Node<'_>| {
            let body = function.child_by_field_name("body");
            let nodes = body.map(|body| descendants(body, |_| false)).unwrap_or_default();
            let is_free_name = |node: &&Node<'_>| {
                node.kind() == "identifier" && node.prev_sibling().is_none_or(|it| it.kind() != ".")
            };
            let names = nodes.iter().filter(is_free_name).map(|&name| self.text(name));
            let returns_value = nodes.iter().any(|node| {
                let value = node.named_child(0).filter(|_| node.kind() == "return_statement");
                value.is_some_and(|value| !matches!(value.kind(), "none" | "comment"))
            });
            (names.collect::<Vec<_>>(), returns_value)
        };
        let (names, returning): (Vec<_>, Vec<_>) = functions.iter().map(body).unzip();
        let named: BTreeSet<&str> = names.into_iter().flatten().collect();
        let launches = self.nodes("call").into_iter().filter_map(|call| {
            call.child_by_field_name("function").filter(|callee| callee.kind() == "subscript")
        });
        let launched: BTreeSet<&str> = launches.map(|it| self.field(it, "value")).collect();
        let described = functions.iter().map(|&function| self.describe(function)).zip(returning);
        let kernels = described.filter(|(PythonFunction { name, .. }, returns_value)| {
            launched.contains(&**name) || !(*returns_value || named.contains(&**name))
        });
        kernels.map(|(function, _)| function).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_are_the_jit_functions_that_are_no_helpers() {
        let text = r#"
import triton as tr, numba
from triton import jit as compiled
from jax import jit

@tr.autotune(configs=[], key=[])
@tr.jit  # A comment.
def tuned(x): clear(x); both(x); tl.store(x, 0)
@compiled(do_not_specialize=["x"])
def store(x): return
@tr.jit
def clear(x): pass
@tr.jit
def both(x): pass
@tr.jit
def twice(x): return 2 * x
@jit
def of_jax(x): pass
@numba.jit
def of_numba(x): pass
def launch(x):
    """
    @tr.jit
    def quoted(x): pass
    """
    both[(1,)](x)
"#;
        let kernels = PythonModule::parse(text.into()).kernels();
        let found: Vec<_> =
            kernels.iter().map(|it| (&*it.name, *it.lines.start(), it.is_autotuned)).collect();
        assert_eq!(found, [("tuned", 8, true), ("store", 10, false), ("both", 14, false)]);
    }
}
