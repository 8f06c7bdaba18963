//! Where the sites of a program are in the user's files.

use std::path::Path;
use std::sync::Arc;

crate::index_type!(
    /// A place in a program. Sites are numbered in the order of lowering, never by position.
    pub SiteId
);

/// A line and a byte column of the decoded UTF-8 text, both from 1.
///
/// Column 0 means that only the line is known, as in SASS and some PTX.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A range of a file; `end` is exclusive, and equals `start` where only a point is known.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: Arc<Path>,
    pub start: Position,
    pub end: Position,
}

impl Span {
    pub fn contains(&self, position: Position) -> bool {
        self.start <= position && position < self.end
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Site {
    /// What the user sees: a macro counts where it is used. `None` in the prelude and in toolkit
    /// headers, where the caller's site stands in.
    pub span: Option<Span>,
    /// Where the construct is spelled, when that is inside the body of a macro's definition.
    pub macro_body: Option<Span>,
    /// The call that the compiler inlined this site into. Source keeps its calls instead.
    pub inlined_at: Option<SiteId>,
    pub form: ExpressionForm,
    /// Whose header it lies in, if that is not the user's own code.
    pub library: Option<HeaderLibrary>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HeaderLibrary {
    Cute,
    Other,
}

/// How the user wrote an expression, as far as findings are worded by it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExpressionForm {
    /// The variable or member that it starts by subscripting: `s.tile` in `s.tile[i].x`.
    pub array: Option<&'static str>,
    /// It is a field of an element, as `points[i].x` is.
    pub is_field_of_element: bool,
    /// It is all that stands between a subscript's brackets.
    pub is_index: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceMap {
    pub sites: Vec<Site>,
    /// Whether the caller's site stands in for a library's. It cannot for a kernel that a library defines.
    pub hides_libraries: bool,
}

impl SourceMap {
    pub fn add(&mut self, site: Site) -> SiteId {
        self.sites.push(site);
        SiteId::new(self.sites.len() - 1)
    }

    pub fn site(&self, id: SiteId) -> Option<&Site> {
        self.sites.get(id.index())
    }

    pub fn span(&self, id: SiteId) -> Option<&Span> {
        self.site(id).filter(|site| self.shows(site))?.span.as_ref()
    }

    pub fn shows(&self, site: &Site) -> bool {
        site.span.is_some() && !(self.hides_libraries && site.library.is_some())
    }

    /// The library's site at which a chain of calls ends, if the user's own stands in for it.
    pub fn hidden_end<'a>(&'a self, calls: &'a [SiteId]) -> Option<&'a Site> {
        self.chain(calls).find(|site| site.span.is_some()).filter(|site| !self.shows(site))
    }

    /// The spans in the user's files along a chain of calls, innermost first.
    ///
    /// `calls` runs from the outermost call to the site itself. The first result is where a finding
    /// belongs, and the last is the line of the entry function that leads there.
    pub fn stack<'a>(&'a self, calls: &'a [SiteId]) -> impl Iterator<Item = &'a Span> {
        self.chain(calls).filter(|site| self.shows(site)).filter_map(|site| site.span.as_ref())
    }

    /// Every site along a chain of calls, innermost first.
    pub fn chain<'a>(&'a self, calls: &'a [SiteId]) -> impl Iterator<Item = &'a Site> {
        calls.iter().rev().flat_map(|&id| {
            std::iter::successors(self.site(id), |site| self.site(site.inlined_at?))
                .take(self.sites.len())
        })
    }
}
