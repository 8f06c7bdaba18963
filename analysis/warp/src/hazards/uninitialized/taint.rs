//! Which threads' values are computed from an element that nothing has written.

use std::rc::Rc;

use gpulint_ir::{BinaryOp, ObjectId, WarpOp};
use rustc_hash::FxHashMap;

use crate::hazards::TraceView;
use crate::machine::shuffle_source;
use crate::trace::EventKind;
use crate::value::term::{Term, TermId};

const MOST_DEPTH: u32 = 300;

/// One thread's read of an unwritten element.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub event: usize,
    pub thread: usize,
    pub object: ObjectId,
    pub offset: i64,
}

/// By thread.
type Sources = Rc<[Option<Source>]>;

pub(super) struct Taint<'a> {
    view: &'a TraceView<'a>,
    known: FxHashMap<TermId, Option<Sources>>,
    /// No earlier term can be tainted.
    first: Option<TermId>,
    pub work: usize,
}

impl<'a> Taint<'a> {
    pub fn new(view: &'a TraceView<'a>) -> Self {
        Self { view, known: FxHashMap::default(), first: None, work: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    pub fn start(&mut self, term: TermId, sources: impl Iterator<Item = (usize, Source)>) {
        let sources: FxHashMap<usize, Source> = sources.collect();
        if !sources.is_empty()
            && let Some(sources) = self.tabulate(|thread| sources.get(&thread).copied())
        {
            self.first.get_or_insert(term);
            self.known.insert(term, Some(sources));
        }
    }

    pub fn of(&mut self, term: TermId) -> Option<Sources> {
        self.sources(term, 0)
    }

    /// A shuffle moves the taint with the value.
    pub fn exchange(&mut self, event: usize) {
        let (view, warp_size) = (self.view, self.view.warp_size() as i64);
        if let EventKind::Exchange {
            op: WarpOp::Shuffle { mode, .. },
            lane: Some(lane),
            width,
            result,
            ..
        } = view.trace.events[event].kind
            && let Term::Bits(value) = view.trace.terms[result]
            && let Some(width) = width
                .map_or(Some(warp_size), |it| it.exact())
                .filter(|it| (1..=warp_size).contains(it) && lane.origin.is_exact())
            && let Some(sources) = self.of(value)
        {
            let moved = self.tabulate(|thread| {
                let operand = view.trace.vectors.number(lane.lanes, thread)?;
                *sources.get(shuffle_source(mode, thread, operand, width, warp_size))?
            });
            self.known.insert(result, moved);
        }
    }

    fn tabulate(&mut self, source: impl FnMut(usize) -> Option<Source>) -> Option<Sources> {
        let sources: Sources = (0..self.view.trace.vectors.threads).map(source).collect();
        self.work += sources.len() / 8;
        sources.iter().any(Option::is_some).then_some(sources)
    }

    fn sources(&mut self, term: TermId, depth: u32) -> Option<Sources> {
        if term < self.first? || depth > MOST_DEPTH {
            return None;
        }
        if let Some(known) = self.known.get(&term) {
            return known.clone();
        }
        let view = self.view;
        let sources = match view.trace.terms[term] {
            // Bits that are masked or shifted out, as in a word that is built by parts, are dropped.
            Term::Binary { op: BinaryOp::And | BinaryOp::Shl | BinaryOp::Shr, .. }
            | Term::Bits(_)
            | Term::Table(..)
            | Term::Either(..) => None,
            // Where it is not known which side a thread takes, both must be tainted.
            Term::Select { condition, then, otherwise } => {
                let sides = [otherwise, then].map(|side| self.sources(side, depth + 1));
                let is_exact = view.trace.terms.parts(condition).all(|part| {
                    !matches!(view.trace.terms[part], Term::Loaded(_))
                        && view.trace.terms.node(part).unknowns == 0
                });
                let of = |side: usize, thread: usize| sides[side].as_ref()?[thread];
                sides
                    .iter()
                    .any(Option::is_some)
                    .then(|| {
                        self.tabulate(|thread| {
                            match view.fingerprint(condition, thread).filter(|_| is_exact) {
                                Some(holds) => of(usize::from(holds != 0), thread),
                                None => of(0, thread).and(of(1, thread)),
                            }
                        })
                    })
                    .flatten()
            }
            other => {
                let all: Vec<Sources> = other
                    .operands()
                    .filter_map(|operand| self.sources(operand, depth + 1))
                    .collect();
                match &all[..] {
                    [] | [_] => all.first().cloned(),
                    _ => self.tabulate(|thread| all.iter().find_map(|it| it[thread])),
                }
            }
        };
        self.known.insert(term, sources.clone());
        sources
    }
}
