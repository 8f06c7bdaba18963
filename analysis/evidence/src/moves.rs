//! Where the lines of compiled code are now, after its source was edited or moved.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use gpulint_ir::{Position, SourceMap, Span};
use gpulint_rules::Analysis;

/// Whether two texts agree from line `first` to line `last`.
pub(crate) fn same_lines(one: &str, other: &str, first: u32, last: u32) -> bool {
    let (skipped, last) = (first.saturating_sub(1) as usize, last as usize);
    one.lines().take(last).skip(skipped).eq(other.lines().take(last).skip(skipped))
}

/// The one run of lines that holds all changes to a file, counted in the new text.
pub(crate) struct Edit<'a> {
    file: &'a Path,
    first: u32,
    last: u32,
    added: i32,
}

impl<'a> Edit<'a> {
    pub fn between(file: &'a Path, old: &Arc<str>, new: &Arc<str>) -> Option<Self> {
        if old == new {
            return None;
        }
        let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
        let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let tail = old[head..]
            .iter()
            .rev()
            .zip(new[head..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        Some(Self {
            file,
            first: head as u32 + 1,
            last: (new.len() - tail) as u32,
            added: new.len() as i32 - old.len() as i32,
        })
    }

    pub fn lies_in(&self, span: &Span) -> bool {
        *span.file == *self.file && span.start.line <= self.first && self.last <= span.end.line
    }

    pub fn apply(&self, span: Span) -> Span {
        let is_below = *span.file == *self.file && span.start.line >= self.first;
        if is_below { shifted(&span, self.added) } else { span }
    }
}

/// How far each line that has a site moved, by file and old line.
pub(crate) struct Moves<'a>(BTreeMap<(&'a OsStr, u32), i32>);

impl<'a> Moves<'a> {
    pub fn between(old: &'a SourceMap, new: &SourceMap) -> Self {
        let moves = old.sites.iter().zip(&new.sites).filter_map(|(old, new)| {
            let (old, new) = (old.span.as_ref()?, new.span.as_ref()?);
            let lines = new.start.line as i32 - old.start.line as i32;
            Some(((old.file.as_os_str(), old.start.line), lines))
        });
        Self(moves.collect())
    }

    /// A line without a site moves with the one above it.
    pub fn apply(&self, span: &Span) -> Span {
        let file = span.file.as_os_str();
        let above = self.0.range((file, 0)..=(file, span.start.line)).next_back();
        let nearest = above.or_else(|| self.0.range((file, 0)..=(file, u32::MAX)).next());
        shifted(span, nearest.map_or(0, |(_, &lines)| lines))
    }
}

fn shifted(span: &Span, lines: i32) -> Span {
    let shift = |at: Position| Position { line: at.line.saturating_add_signed(lines).max(1), ..at };
    Span { file: span.file.clone(), start: shift(span.start), end: shift(span.end) }
}

/// Rewrites every span of an analysis that came from compiled code. `None` hides a place.
pub(crate) fn move_spans(analysis: &mut Analysis, moved: &dyn Fn(&Span) -> Option<Span>) {
    let keep = |span: &mut Span| moved(span).map(|new| *span = new).is_some();
    let instance = Arc::make_mut(&mut analysis.instance);
    for site in &mut instance.map.sites {
        site.span = site.span.as_ref().and_then(moved);
    }
    let kernel = Arc::make_mut(&mut instance.kernel);
    keep(&mut kernel.span);
    keep(&mut kernel.definition);
    let Some(compiled) = analysis.compiled.as_mut().map(Arc::make_mut) else { return };
    let lists = [&mut compiled.spills, &mut compiled.live_registers];
    for counts in lists.into_iter().chain(&mut compiled.local_accesses) {
        counts.retain_mut(|(span, _)| keep(span));
    }
    for spans in compiled.listing.stacks.iter_mut().chain(&mut compiled.fp64) {
        spans.retain_mut(keep);
    }
}
