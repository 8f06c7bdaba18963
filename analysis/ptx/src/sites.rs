//! Turns `.loc` directives into sites.
//!
//! `inlined_at` names only the place of the nearest call. The rest of the chain is whatever the most
//! recent `.loc` for that place said.

use std::path::Path;
use std::sync::Arc;

use gpulint_ir::{Position, Site, SiteId, SourceMap, Span};
use rustc_hash::FxHashMap;

use crate::LineRun;
use crate::parse::Location;

/// The files that have spans, by their numbers.
pub(crate) type Files = FxHashMap<u32, Arc<Path>>;

#[derive(Debug)]
pub(crate) struct Sites<'a> {
    files: &'a Files,
    own_path: Option<Arc<Path>>,
    interned: FxHashMap<(Location, Option<SiteId>), SiteId>,
    latest: FxHashMap<Location, SiteId>,
    pub map: SourceMap,
    pub lines: Vec<LineRun>,
}

impl<'a> Sites<'a> {
    pub fn new(files: &'a Files, own_path: Option<&Path>) -> Self {
        Self {
            files,
            own_path: own_path.map(Arc::from),
            interned: FxHashMap::default(),
            latest: FxHashMap::default(),
            map: SourceMap::default(),
            lines: Vec::new(),
        }
    }

    pub fn source(&mut self, at: Location, inlined_at: Option<Location>) -> SiteId {
        let caller = inlined_at.map(|call| match self.latest.get(&call) {
            Some(&site) => site,
            None => self.source(call, None),
        });
        let site = *self.interned.entry((at, caller)).or_insert_with(|| {
            let span = self.files.get(&at.file).map(|file| point(file, at.line, at.column));
            self.map.add(Site { span, inlined_at: caller, ..Site::default() })
        });
        self.latest.insert(at, site);
        site
    }

    /// A line of the PTX itself, for code without line information.
    pub fn own_line(&mut self, line: u32) -> SiteId {
        let span = self.own_path.as_ref().map(|file| point(file, line, 0));
        self.map.add(Site { span, ..Site::default() })
    }

    /// Records that the instruction on `line` of the PTX belongs to `site`.
    pub fn record(&mut self, site: SiteId, line: u32) {
        let end = line.saturating_add(1);
        match self.lines.last_mut() {
            Some(last)
                if last.site == site && (last.text.start..=last.text.end).contains(&line) =>
            {
                last.text.end = end;
            }
            _ => self.lines.push(LineRun { site, text: line..end }),
        }
    }
}

fn point(file: &Arc<Path>, line: u32, column: u32) -> Span {
    let position = Position { line, column };
    Span { file: file.clone(), start: position, end: position }
}
