//! Document symbols, from `queries/outline.scm` on the text as it is written.

use std::sync::LazyLock;

use tower_lsp::lsp_types::{
    DocumentSymbol, DocumentSymbolResponse, Location, Range, SymbolInformation, SymbolKind, Url,
};
use tree_sitter::{Node, Parser, Query, QueryCursor, StreamingIterator};

use crate::capabilities::Abilities;
use crate::document::Document;

/// Bigger files are generated, and would take seconds to parse after every edit.
const LARGEST_TEXT: usize = 2 << 20;

/// The query's name for each kind of item, its icon, and the text beside it.
const KINDS: [(&str, SymbolKind, &str); 5] = [
    ("kernel", SymbolKind::FUNCTION, "kernel"),
    ("device", SymbolKind::FUNCTION, "device function"),
    ("shared", SymbolKind::ARRAY, "shared memory"),
    ("constant", SymbolKind::CONSTANT, "constant memory"),
    ("launch", SymbolKind::EVENT, "launch"),
];

static OUTLINE: LazyLock<Query> = LazyLock::new(|| {
    Query::new(&tree_sitter_cuda::LANGUAGE.into(), include_str!("../../../queries/outline.scm"))
        .expect("the outline query should fit the grammar")
});

pub(crate) fn symbols(document: &Document, abilities: Abilities) -> Option<DocumentSymbolResponse> {
    let symbols = in_order(document, abilities)?;
    Some(if abilities.nests_symbols {
        nest(symbols).into()
    } else {
        flatten(symbols, &document.uri).into()
    })
}

/// The definitions of kernels and device functions.
pub(super) fn functions(document: &Document, abilities: Abilities) -> Vec<Range> {
    let symbols = in_order(document, abilities).into_iter().flatten();
    symbols.filter(|symbol| symbol.kind == SymbolKind::FUNCTION).map(|it| it.range).collect()
}

fn in_order(document: &Document, abilities: Abilities) -> Option<Vec<DocumentSymbol>> {
    let text = String::from(&document.text);
    if document.is_python() || text.len() > LARGEST_TEXT || !document.may_hold_gpu_code(&text) {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_cuda::LANGUAGE.into()).ok()?;
    let tree = parser.parse(&text, None)?;
    let range = |node: Node<'_>| {
        let position =
            |byte| document.position_of_byte(text.floor_char_boundary(byte), abilities.encoding);
        Range::new(position(node.start_byte()), position(node.end_byte()))
    };
    let spelling = |node: Node<'_>| {
        text.get(node.byte_range())
            .unwrap_or_default()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };

    let mut symbols = Vec::new();
    let mut cursor = QueryCursor::new();
    let mut matches = cursor.matches(&OUTLINE, tree.root_node(), text.as_bytes());
    while let Some(found) = matches.next() {
        let capture =
            |name| found.nodes_for_capture_index(OUTLINE.capture_index_for_name(name)?).next();
        let item =
            KINDS.into_iter().find_map(|(name, kind, detail)| Some((capture(name)?, kind, detail)));
        let (Some((item, kind, detail)), Some(name)) = (item, capture("name").map(declared_name))
        else {
            continue;
        };
        #[expect(deprecated, reason = "the protocol's struct has the field")]
        symbols.push(DocumentSymbol {
            name: spelling(name),
            detail: Some(capture("detail").map_or(detail.into(), spelling)),
            kind,
            range: range(item),
            selection_range: range(name),
            tags: None,
            deprecated: None,
            children: None,
        });
    }
    // Error recovery invents names of no length, which editors reject.
    symbols.retain(|symbol| !symbol.name.is_empty());
    symbols.sort_by_key(|symbol| symbol.range.start);
    Some(symbols)
}

/// `tile` in `*tile[32] = {}`.
fn declared_name(declarator: Node<'_>) -> Node<'_> {
    let inner = std::iter::successors(Some(declarator), |node| match node.kind() {
        "reference_declarator" | "parenthesized_declarator" => node.named_child(0),
        _ => node.child_by_field_name("declarator"),
    });
    inner.last().unwrap_or(declarator)
}

/// Puts what lies inside a function under it.
fn nest(symbols: Vec<DocumentSymbol>) -> Vec<DocumentSymbol> {
    let mut outline: Vec<DocumentSymbol> = Vec::new();
    for symbol in symbols {
        match outline.last_mut() {
            Some(outer)
                if outer.kind == SymbolKind::FUNCTION && symbol.range.end <= outer.range.end =>
            {
                outer.children.get_or_insert_default().push(symbol);
            }
            _ => outline.push(symbol),
        }
    }
    outline
}

#[expect(deprecated, reason = "the protocol's struct has the field")]
fn flatten(symbols: Vec<DocumentSymbol>, uri: &Url) -> Vec<SymbolInformation> {
    let information = |symbol: DocumentSymbol| SymbolInformation {
        name: symbol.name,
        kind: symbol.kind,
        location: Location::new(uri.clone(), symbol.range),
        tags: None,
        deprecated: None,
        container_name: None,
    };
    symbols.into_iter().map(information).collect()
}
