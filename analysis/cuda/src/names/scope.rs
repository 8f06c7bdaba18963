//! Scopes as persistent lists: each declaration adds a node, so a scope is one number, and a lambda
//! or template that keeps it sees just what was declared before it.

use gpulint_ir::index_type;
use gpulint_syntax::Symbol;
use rustc_hash::FxHashMap;

use super::{Entity, ItemId, NamespaceId};
use crate::context::Context;
use crate::types::ClassId;

index_type!(pub Scope);

#[derive(Clone, Debug)]
pub enum ScopeKind {
    /// The outermost node, from which lookup goes on through the enclosing namespaces.
    Namespace(NamespaceId),
    Class(ClassId),
    Name(Symbol, Entity),
    UsingNamespace(NamespaceId),
}

struct Node {
    kind: ScopeKind,
    parent: Scope,
    /// The item whose tokens are read in this scope.
    item: ItemId,
    /// Some template parameter here is a placeholder.
    is_pattern: bool,
    /// Some template parameter is bound here.
    is_template: bool,
    /// How many names in a row end here.
    run: u32,
    namespace: NamespaceId,
}

/// Every so many names in a row get a table, so that a long function is not searched name by name.
const TABLE_NAMES: u32 = 64;

struct Table {
    bound: FxHashMap<Symbol, Scope>,
    /// The scope before the first of its names.
    before: Scope,
}

pub struct Scopes {
    nodes: Vec<Node>,
    roots: FxHashMap<(ItemId, NamespaceId), Scope>,
    tables: FxHashMap<Scope, Table>,
}

impl Default for Scopes {
    fn default() -> Self {
        let mut scopes =
            Self { nodes: Vec::new(), roots: FxHashMap::default(), tables: FxHashMap::default() };
        scopes.root(ItemId(0), NamespaceId::GLOBAL);
        scopes
    }
}

impl Scopes {
    pub fn root(&mut self, item: ItemId, namespace: NamespaceId) -> Scope {
        *self.roots.entry((item, namespace)).or_insert_with(|| {
            let kind = ScopeKind::Namespace(namespace);
            self.nodes.push(Node {
                kind,
                parent: Scope(0),
                item,
                is_pattern: false,
                is_template: false,
                run: 0,
                namespace,
            });
            Scope::new(self.nodes.len() - 1)
        })
    }

    pub fn push(&mut self, parent: Scope, kind: ScopeKind) -> Scope {
        self.push_in(parent, kind, self.item(parent))
    }

    /// Continues a scope in another item, as a member defined outside its class does.
    pub fn push_in(&mut self, parent: Scope, kind: ScopeKind, item: ItemId) -> Scope {
        let Node { is_pattern, is_template, run, namespace, .. } = self.nodes[parent.index()];
        let run = if matches!(kind, ScopeKind::Name(..)) { run + 1 } else { 0 };
        self.nodes.push(Node { kind, parent, item, is_pattern, is_template, run, namespace });
        let scope = Scope::new(self.nodes.len() - 1);
        if run > 0 && run.is_multiple_of(TABLE_NAMES) {
            let mut table = Table { bound: FxHashMap::default(), before: scope };
            for _ in 0..TABLE_NAMES {
                if let ScopeKind::Name(name, _) = self.kind(table.before) {
                    table.bound.entry(*name).or_insert(table.before);
                }
                table.before = self.parent(table.before);
            }
            self.tables.insert(scope, table);
        }
        scope
    }

    /// The innermost scope from this one on that binds `name`, or that is no binding at all.
    pub fn skip_other_names(&self, mut scope: Scope, name: Symbol) -> Scope {
        loop {
            let node = &self.nodes[scope.index()];
            if !matches!(node.kind, ScopeKind::Name(bound, _) if bound != name) {
                return scope;
            }
            scope = if node.run.is_multiple_of(TABLE_NAMES) {
                let table = &self.tables[&scope];
                table.bound.get(&name).copied().unwrap_or(table.before)
            } else {
                node.parent
            };
        }
    }

    pub fn mark_pattern(&mut self, scope: Scope) {
        self.nodes[scope.index()].is_pattern = true;
    }

    pub fn is_pattern(&self, scope: Scope) -> bool {
        self.nodes[scope.index()].is_pattern
    }

    pub fn mark_template(&mut self, scope: Scope) {
        self.nodes[scope.index()].is_template = true;
    }

    pub fn is_template(&self, scope: Scope) -> bool {
        self.nodes[scope.index()].is_template
    }

    pub fn item(&self, scope: Scope) -> ItemId {
        self.nodes[scope.index()].item
    }

    pub fn kind(&self, scope: Scope) -> &ScopeKind {
        &self.nodes[scope.index()].kind
    }

    pub fn parent(&self, scope: Scope) -> Scope {
        self.nodes[scope.index()].parent
    }

    pub fn namespace(&self, scope: Scope) -> NamespaceId {
        self.nodes[scope.index()].namespace
    }

    /// What a function or template binds `name` to, looking in no class or namespace.
    pub fn binding(&self, mut scope: Scope, name: Symbol) -> Option<&Entity> {
        loop {
            scope = self.skip_other_names(scope, name);
            match self.kind(scope) {
                ScopeKind::Name(_, entity) => return Some(entity),
                ScopeKind::Namespace(_) => return None,
                _ => scope = self.parent(scope),
            }
        }
    }
}

impl Context<'_> {
    /// Declares a name for the rest of the current scope.
    pub fn bind(&mut self, name: Symbol, entity: Entity) {
        self.scope = self.scopes.push(self.scope, ScopeKind::Name(name, entity));
    }

    /// Such as `a::B::` for a member of the class `B` in the namespace `a`.
    pub fn scope_prefix(&self, mut scope: Scope) -> String {
        loop {
            match self.scopes.kind(scope) {
                ScopeKind::Namespace(namespace) => return self.index.prefix(*namespace),
                ScopeKind::Class(class) => {
                    let class = &self.classes[*class];
                    return format!("{}{}::", self.scope_prefix(class.outer), class.name);
                }
                _ => scope = self.scopes.parent(scope),
            }
        }
    }
}
