//! One analysed document, as the features see it, and the way from spans to the editor's ranges.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use gpulint_engine::{Cancellable, KernelReport, Outcome, Snapshot, Span};
use tower_lsp::lsp_types::{Location, Position, Range, Url};

use crate::capabilities::Abilities;
use crate::document::Document;
use crate::settings::Settings;
use crate::times::Times;

/// Everything in it belongs to one moment. The next edit waits until it is dropped.
pub(crate) struct View {
    pub document: Document,
    pub outcome: Arc<Outcome>,
    pub snapshot: Snapshot,
    pub abilities: Abilities,
    pub settings: Settings,
    pub saved_times: Arc<Times>,
    pub open: HashMap<Arc<Path>, Document>,
}

impl View {
    pub fn locate(&self, position: Position) -> gpulint_engine::Position {
        self.document.locate(position, self.abilities.encoding)
    }

    pub fn is_here(&self, span: &Span) -> bool {
        span.file == self.document.path
    }

    /// Whether the cursor is on a span. One that knows only its line covers all of it.
    pub fn touches(&self, span: &Span, at: gpulint_engine::Position) -> bool {
        let is_point = span.start.column == 0 || span.start == span.end;
        self.is_here(span) && if is_point { span.start.line == at.line } else { span.contains(at) }
    }

    /// Where something shows in this document: at its own span, or at the call that leads there.
    pub fn anchor<'a>(&self, span: &'a Span, callers: &'a [Span]) -> Option<&'a Span> {
        std::iter::once(span).chain(callers).find(|span| self.is_here(span))
    }

    /// The kernels that are defined or launched on a line, or whose helpers have code there.
    pub fn kernels_on(&self, line: u32) -> impl Iterator<Item = &KernelReport> {
        let covers = move |span: &Span| {
            self.is_here(span) && (span.start.line..=span.end.line).contains(&line)
        };
        self.outcome.kernels.iter().filter(move |kernel| {
            covers(&kernel.definition)
                || kernel.launches.iter().any(|launch| covers(&launch.span))
                || self.lines_of(kernel).any(|own| own == line)
        })
    }

    /// The lines of this document on which a kernel has code, with repeats.
    pub fn lines_of(&self, kernel: &KernelReport) -> impl Iterator<Item = u32> {
        let accesses = kernel.accesses.iter().map(|it| (&it.span, &it.callers));
        let places = accesses.chain(kernel.branches.iter().map(|it| (&it.span, &it.callers)));
        let spans = places.flat_map(|(span, callers)| std::iter::once(span).chain(callers));
        let live = kernel.live_registers.iter().filter(|live| live.file == self.document.path);
        (spans.filter(|span| self.is_here(span)))
            .flat_map(|span| span.start.line..=span.end.line)
            .chain(live.map(|live| live.line))
    }

    fn uri(&self, path: &Path) -> Option<Url> {
        match self.open.get(path) {
            Some(document) => Some(document.uri.clone()),
            None => Url::from_file_path(path).ok(),
        }
    }

    pub fn range(&self, span: &Span) -> Cancellable<Range> {
        let Some(source) = self.snapshot.text(&span.file)? else {
            let start = Position::new(span.start.line.saturating_sub(1), 0);
            return Ok(Range::new(start, start));
        };
        let (encoding, open) = (self.abilities.encoding, self.open.get(&span.file));
        let position = |offset: usize| {
            let at = source.position(offset);
            let before = &source.text()[offset + 1 - at.column as usize..offset];
            let mark = open.filter(|_| at.line == 1).map_or("", Document::mark);
            Position::new(at.line - 1, encoding.width(mark) + encoding.width(before))
        };
        let bytes = source.range(span);
        Ok(Range::new(position(bytes.start), position(bytes.end)))
    }

    pub fn location(&self, span: &Span) -> Cancellable<Location> {
        let uri = self.uri(&span.file).unwrap_or_else(|| self.document.uri.clone());
        Ok(Location::new(uri, self.range(span)?))
    }

    /// The first reasons why parts of the kernels were not analysed.
    pub fn gaps<'a>(&self, kernels: impl IntoIterator<Item = &'a KernelReport>) -> Option<String> {
        const SHOWN: usize = 3;
        let mut gaps = gpulint_present::kernel::gaps(kernels, |span| self.describe(span));
        if gaps.len() > SHOWN {
            let more = format!("and {} more", gaps.len() - SHOWN);
            gaps.splice(SHOWN.., [more]);
        }
        (!gaps.is_empty()).then(|| gaps.join("; "))
    }

    /// `line 12`, or `` `util.cuh:12` `` for another file.
    pub fn describe(&self, span: &Span) -> String {
        match span.file.file_name() {
            Some(name) if !self.is_here(span) => {
                format!("`{}:{}`", name.display(), span.start.line)
            }
            _ => format!("line {}", span.start.line),
        }
    }
}
