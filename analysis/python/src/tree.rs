//! Walks of Python's syntax tree. None recurses.

use tree_sitter::Node;

/// The methods that change a list.
pub(crate) const MUTATORS: [&str; 8] =
    ["append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse"];

pub(crate) fn spelling<'t>(source: &'t str, node: Node<'_>) -> &'t str {
    source.get(node.byte_range()).unwrap_or_default()
}

/// Without comments and punctuation.
pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// `root` and all below it, in the order of the text.
pub(crate) fn descendants(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = Some(root.walk());
    std::iter::from_fn(move || {
        let at = cursor.as_mut()?;
        let node = at.node();
        if !at.goto_first_child() {
            while !at.goto_next_sibling() {
                if !at.goto_parent() {
                    cursor = None;
                    break;
                }
            }
        }
        Some(node)
    })
}

/// What each assignment, loop, `del` and change of a list below `root` writes to.
pub(crate) fn targets<'t>(source: &str, root: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    descendants(root).filter_map(|node| match node.kind() {
        "assignment" | "augmented_assignment" | "for_statement" | "for_in_clause" => {
            node.child_by_field_name("left")
        }
        "named_expression" => node.child_by_field_name("name"),
        "as_pattern_target" | "delete_statement" | "lambda_parameters" | "case_pattern" => {
            Some(node)
        }
        "attribute" => {
            let method = spelling(source, node.child_by_field_name("attribute")?);
            node.child_by_field_name("object").filter(|_| MUTATORS.contains(&method))
        }
        _ => None,
    })
}

/// The variables that a target binds or changes: `a` and `b` in `a, b[i]`.
pub(crate) fn variables<'t>(source: &'t str, target: Node<'_>) -> Vec<&'t str> {
    let (mut names, mut pending) = (Vec::new(), vec![target]);
    while let Some(node) = pending.pop() {
        match node.kind() {
            "identifier" => names.push(spelling(source, node)),
            "attribute" => {}
            "subscript" => pending.extend(node.child_by_field_name("value")),
            _ => pending.extend(children(node)),
        }
    }
    names
}
