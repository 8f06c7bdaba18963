//! The state of barriers, as the hardware keeps it.

use super::clock::{Clock, Epoch};

/// An event of one warp, by the warp's number in the cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Moment {
    pub warp: usize,
    pub event: usize,
}

/// The warps of its own block that have used a barrier, as bits.
#[derive(Clone, Copy, Default)]
pub(super) struct Users {
    pub arriving: u32,
    pub waiting: u32,
}

pub(super) struct Mbarrier {
    agent: usize,
    pub init: (Moment, Epoch),
    /// The arrivals that the next phase will need.
    pub count: i64,
    /// How many phases are complete.
    pub phase: u32,
    pub pending: i64,
    pub expected: i64,
    pub delivered: i64,
    pub expectation: Option<Moment>,
    /// Whether some of this phase's bytes are not known.
    pub is_inexact: bool,
    pub most_bytes: i64,
    pub users: Users,
    arrivals: Clock,
    pub completed: Clock,
}

impl Mbarrier {
    pub fn new(agent: usize, init: (Moment, Epoch), count: i64) -> Self {
        Self {
            agent,
            init,
            count,
            phase: 0,
            pending: count,
            expected: 0,
            delivered: 0,
            expectation: None,
            is_inexact: false,
            most_bytes: 0,
            users: Users::default(),
            arrivals: Clock::default(),
            completed: Clock::default(),
        }
    }

    /// The end of the current phase.
    pub fn completion(&self) -> Epoch {
        Epoch { agent: self.agent, time: self.phase + 1 }
    }

    /// Whether it waits for nothing but bytes of unknown number, which are taken to come as late as they can.
    pub fn is_closing(&self) -> bool {
        self.pending <= 0 && self.is_inexact
    }

    pub fn arrive(&mut self, clock: &Clock, count: i64) {
        if count > 0 && self.is_closing() {
            self.complete();
        }
        self.arrivals.join(clock);
        self.pending = self.pending.saturating_sub(count);
        self.settle();
    }

    pub fn expect(&mut self, bytes: Option<i64>, at: Moment) {
        if self.is_closing() {
            self.complete();
        }
        self.expected = self.expected.saturating_add(bytes.unwrap_or(0));
        self.is_inexact |= bytes.is_none();
        self.most_bytes = self.most_bytes.max(self.expected);
        self.expectation = Some(at);
    }

    pub fn deliver(&mut self, clock: &Clock, bytes: Option<i64>) {
        self.arrivals.join(clock);
        self.delivered = self.delivered.saturating_add(bytes.unwrap_or(0));
        self.is_inexact |= bytes.is_none();
        self.settle();
    }

    fn settle(&mut self) {
        if self.pending <= 0 && self.expected == self.delivered && !self.is_inexact {
            self.complete();
        }
    }

    pub fn complete(&mut self) {
        self.arrivals.raise(self.completion());
        self.completed.clone_from(&self.arrivals);
        self.phase += 1;
        (self.pending, self.expected, self.delivered) = (self.count, 0, 0);
        (self.expectation, self.is_inexact) = (None, false);
    }
}

/// A named barrier, that of a block, or that of a cluster.
#[derive(Default)]
pub(super) struct Rendezvous {
    /// How often it has been completed.
    pub generation: u32,
    /// The warps that have come since, each with its lanes.
    pub arrived: Vec<(usize, u64)>,
    /// `None` where it waits for every thread that has not ended.
    pub needed: Option<u32>,
    pub first_use: Option<Moment>,
    pub users: Users,
    pub arrivals: Clock,
    pub completed: Clock,
}

impl Rendezvous {
    pub fn lanes_of(&self, warp: usize) -> u64 {
        self.arrived.iter().filter(|each| each.0 == warp).fold(0, |lanes, each| lanes | each.1)
    }

    pub fn complete(&mut self) {
        self.completed.clone_from(&self.arrivals);
        self.arrived.clear();
        self.generation += 1;
    }
}
