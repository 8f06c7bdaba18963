//! The items of a unit by name and namespace, built without parsing any.

use std::cell::OnceCell;

use gpulint_ir::index_type;
use gpulint_syntax::{Item, Symbol, TranslationUnit, name};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

index_type!(
    /// The prelude's first items, then the unit's, then the parts of the prelude that were asked for.
    pub ItemId
);
index_type!(pub NamespaceId);

impl ItemId {
    pub fn of_position(unit: &TranslationUnit, position: usize) -> Self {
        Self::new(unit.prelude.items.len() + position)
    }
}

impl NamespaceId {
    pub const GLOBAL: Self = Self(0);
}

pub struct Namespace {
    pub name: Symbol,
    pub parent: Option<NamespaceId>,
    pub using_directives: Vec<ItemId>,
    /// The position of the first item of the unit's own that stands in it.
    pub first: Option<usize>,
}

/// The prelude has one standard library, which libcu++ shares.
fn standard_path(path: &[Symbol]) -> &[Symbol] {
    match path {
        [outer, inner, ..] if *outer == name!("cuda") && *inner == name!("std") => &path[1..],
        _ => path,
    }
}

impl Namespace {
    fn new(name: Symbol, parent: Option<NamespaceId>) -> Self {
        Self { name, parent, using_directives: Vec::new(), first: None }
    }
}

pub struct Index<'a> {
    pub unit: &'a TranslationUnit,
    items: Vec<&'a Item>,
    unread_parts: Vec<usize>,
    namespaces: Vec<Namespace>,
    children: FxHashMap<(NamespaceId, Symbol), NamespaceId>,
    homes: Vec<NamespaceId>,
    by_name: FxHashMap<Symbol, SmallVec<[ItemId; 4]>>,
    operators: OnceCell<FxHashSet<&'static str>>,
}

impl<'a> Index<'a> {
    pub fn new(unit: &'a TranslationUnit) -> Self {
        let count = unit.prelude.items.len() + unit.items.len();
        let mut index = Self {
            unit,
            items: Vec::with_capacity(count),
            unread_parts: unit.prelude.deferred_parts().collect(),
            namespaces: vec![Namespace::new(name!(""), None)],
            children: FxHashMap::default(),
            homes: Vec::with_capacity(count),
            by_name: FxHashMap::with_capacity_and_hasher(count, Default::default()),
            operators: OnceCell::new(),
        };
        unit.prelude.items.iter().chain(&unit.items).for_each(|item| index.add(item));
        let opened = index
            .namespaces
            .iter()
            .filter(|it| it.first.is_some() && it.parent == Some(NamespaceId::GLOBAL));
        for name in opened.map(|namespace| namespace.name).collect::<Vec<_>>() {
            index.read_prelude(name);
        }
        index
    }

    /// Goes over to a version of the unit that declares the same.
    pub fn move_to(&mut self, unit: &'a TranslationUnit) {
        self.unit = unit;
        let own = &mut self.items[unit.prelude.items.len()..];
        own.iter_mut().zip(&unit.items).for_each(|(old, new)| *old = new);
    }

    /// Adds the parts of the prelude that may declare a global name, and says whether any was new.
    pub fn read_prelude(&mut self, name: Symbol) -> bool {
        let prelude = &*self.unit.prelude;
        let parts: Vec<usize> = self
            .unread_parts
            .extract_if(.., |&mut part| prelude.may_declare(part, &name))
            .collect();
        parts.iter().flat_map(|&part| prelude.part(part)).for_each(|item| self.add(item));
        !parts.is_empty()
    }

    fn add(&mut self, item: &'a Item) {
        let id = ItemId::new(self.items.len());
        let mut home = NamespaceId::GLOBAL;
        for &name in standard_path(item.namespace()) {
            home = self.open(home, name);
            let position = self.position(id);
            let first = &mut self.namespaces[home.index()].first;
            *first = first.or(position);
        }
        self.items.push(item);
        self.homes.push(home);
        if item.is_using_directive() {
            self.namespaces[home.index()].using_directives.push(id);
        }
        for &name in item.declares() {
            self.by_name.entry(name).or_default().push(id);
        }
    }

    fn open(&mut self, parent: NamespaceId, name: Symbol) -> NamespaceId {
        *self.children.entry((parent, name)).or_insert_with(|| {
            self.namespaces.push(Namespace::new(name, Some(parent)));
            NamespaceId::new(self.namespaces.len() - 1)
        })
    }

    pub fn item(&self, id: ItemId) -> &'a Item {
        self.items[id.index()]
    }

    /// The item at a position of [`Unit::items`].
    pub fn user_item(&self, position: usize) -> ItemId {
        ItemId::of_position(self.unit, position)
    }

    /// The position of an item in [`Unit::items`]; `None` in the prelude.
    pub fn position(&self, id: ItemId) -> Option<usize> {
        let position = id.index().checked_sub(self.unit.prelude.items.len())?;
        (position < self.unit.items.len()).then_some(position)
    }

    pub fn is_prelude(&self, id: ItemId) -> bool {
        self.position(id).is_none()
    }

    pub fn home(&self, id: ItemId) -> NamespaceId {
        self.homes[id.index()]
    }

    pub fn namespace(&self, id: NamespaceId) -> &Namespace {
        &self.namespaces[id.index()]
    }

    pub fn child(&self, parent: NamespaceId, name: Symbol) -> Option<NamespaceId> {
        self.children.get(&(parent, name)).copied()
    }

    /// The items of any namespace that may declare `name`.
    pub fn declaring(&self, name: Symbol) -> &[ItemId] {
        self.by_name.get(&name).map_or(&[], |items| items)
    }

    /// Whether the user's code overloads an operator such as `&&` anywhere.
    pub fn overloads_operator(&self, spelling: &str) -> bool {
        let all = self.unit.items.iter().flat_map(Item::operators);
        self.operators.get_or_init(|| all.map(|name| name.as_str()).collect()).contains(spelling)
    }

    /// Such as `a::b::`; empty for the global namespace.
    pub fn prefix(&self, id: NamespaceId) -> String {
        let namespace = self.namespace(id);
        match namespace.parent {
            Some(parent) => format!("{}{}::", self.prefix(parent), namespace.name),
            None => String::new(),
        }
    }
}
