//! The abstract store: the values in structs, local arrays and variables whose address is taken.
//!
//! It is copied on write, so each side of a branch has its own at no cost.

use std::rc::Rc;

use gpulint_ir::Type;

use super::{Base, Uniformity, Value};

/// More cells than this are a buffer of data, not variables worth following.
const MAX_CELLS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cell {
    pub offset: i64,
    pub ty: Type,
    pub value: Value,
}

impl Cell {
    pub fn end(&self) -> i64 {
        self.offset.saturating_add(self.ty.bytes().into())
    }
}

/// What the bytes outside all cells hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rest {
    #[default]
    Undefined,
    Zero,
    Unknown(Uniformity),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Contents {
    /// Sorted, and not overlapping.
    pub cells: Vec<Cell>,
    pub rest: Rest,
}

impl Contents {
    /// Whether it holds nothing but integers of one type.
    pub fn is_table_of(&self, ty: Type) -> bool {
        !ty.is_float() && self.rest <= Rest::Zero && self.cells.iter().all(|cell| cell.ty == ty)
    }

    pub fn filled(rest: Rest) -> Self {
        Self { cells: Vec::new(), rest }
    }

    #[inline]
    fn overlap(&self, offset: i64, bytes: i64) -> std::ops::Range<usize> {
        let mut first = self.cells.partition_point(|cell| cell.offset < offset);
        if first > 0 && self.cells[first - 1].end() > offset {
            first -= 1;
        }
        let end = offset.saturating_add(bytes);
        first..first + self.cells[first..].iter().take_while(|cell| cell.offset < end).count()
    }

    pub fn overlapping(&self, offset: i64, bytes: i64) -> &[Cell] {
        &self.cells[self.overlap(offset, bytes)]
    }

    /// Replaces a range with `cells`. The bytes of the range that they leave out hold `gaps`.
    pub fn replace(
        &mut self,
        offset: i64,
        bytes: i64,
        cells: impl IntoIterator<Item = Cell>,
        gaps: Rest,
    ) {
        let range = self.overlap(offset, bytes);
        let cut = |cell: &Cell| cell.offset < offset || cell.end() > offset.saturating_add(bytes);
        let cuts_a_cell = self.cells[range.clone()].iter().any(cut);
        self.rest = self.rest.max(if cuts_a_cell { Rest::Unknown(Uniformity::Lane) } else { gaps });
        self.cells.splice(range, cells);
        if self.cells.len() > MAX_CELLS {
            *self = Self::filled(Rest::Unknown(Uniformity::Lane));
        }
    }

    /// Sets a cell, unless it is a part of a known integer, which it then returns.
    #[inline]
    pub fn set_unless_inside(&mut self, cell: Cell) -> Option<Cell> {
        let range = self.overlap(cell.offset, cell.ty.bytes().into());
        if cell.ty.bytes() < 8
            && !cell.ty.is_float()
            && let [old] = self.cells[range.clone()]
            && old.ty.bytes() > cell.ty.bytes()
            && old.offset <= cell.offset
            && old.end() >= cell.end()
            && !old.value.is_float
            && !old.value.origin.is_data()
            && old.value.base == Base::None
        {
            return Some(old);
        }
        self.set_over(range, cell);
        None
    }

    pub fn set(&mut self, cell: Cell) {
        self.set_over(self.overlap(cell.offset, cell.ty.bytes().into()), cell);
    }

    /// `range` holds the cells that it overlaps.
    fn set_over(&mut self, range: std::ops::Range<usize>, cell: Cell) {
        match &self.cells[range.clone()] {
            [old] if old.offset == cell.offset && old.end() == cell.end() => {
                self.cells[range.start] = cell;
            }
            [] if self.cells.len() < MAX_CELLS => self.cells.insert(range.start, cell),
            _ => self.replace(cell.offset, cell.ty.bytes().into(), [cell], Rest::Undefined),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Store {
    /// Sorted by base.
    entries: Rc<Vec<Entry>>,
}

#[derive(Clone, Debug)]
struct Entry {
    /// [`Base::key`].
    key: u64,
    base: Base,
    contents: Rc<Contents>,
}

impl Store {
    #[inline]
    fn find(&self, base: Base) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&base.key(), |entry| entry.key)
    }

    #[inline]
    pub fn get(&self, base: Base) -> Option<&Rc<Contents>> {
        Some(&self.entries[self.find(base).ok()?].contents)
    }

    /// The contents of `base`, which `first` gives if it has none yet.
    pub fn edit(&mut self, base: Base, first: impl FnOnce() -> Rc<Contents>) -> &mut Contents {
        let found = self.find(base);
        let entries = Rc::make_mut(&mut self.entries);
        let index = found.unwrap_or_else(|index| {
            entries.insert(index, Entry { key: base.key(), base, contents: first() });
            index
        });
        Rc::make_mut(&mut entries[index].contents)
    }

    pub fn insert(&mut self, base: Base, contents: Rc<Contents>) {
        let found = self.find(base);
        let entries = Rc::make_mut(&mut self.entries);
        match found {
            Ok(index) => entries[index].contents = contents,
            Err(index) => entries.insert(index, Entry { key: base.key(), base, contents }),
        }
    }

    pub fn remove(&mut self, base: Base) {
        if let Ok(index) = self.find(base) {
            Rc::make_mut(&mut self.entries).remove(index);
        }
    }

    /// The bases whose contents are not shared with `other`.
    pub fn differences(&self, other: &Self) -> Vec<Base> {
        if Rc::ptr_eq(&self.entries, &other.entries) {
            return Vec::new();
        }
        let mut theirs = other.entries.iter().peekable();
        let mut changed = Vec::new();
        for ours in self.entries.iter() {
            while let Some(missing) = theirs.next_if(|entry| entry.key < ours.key) {
                changed.push(missing.base);
            }
            let same = theirs.next_if(|entry| entry.key == ours.key);
            if same.is_none_or(|entry| !Rc::ptr_eq(&ours.contents, &entry.contents)) {
                changed.push(ours.base);
            }
        }
        changed.extend(theirs.map(|entry| entry.base));
        changed
    }
}
