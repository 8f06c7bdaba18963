//! Vector clocks. Warps, barriers and the queues of asynchronous units each have a component.

/// A moment in the life of one agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Epoch {
    pub agent: usize,
    pub time: u32,
}

/// For each agent, the latest of its moments that happens before this one.
#[derive(Clone, Debug, Default)]
pub(super) struct Clock(Vec<u32>);

impl Clock {
    pub fn epoch(&self, agent: usize) -> Epoch {
        Epoch { agent, time: self.0.get(agent).copied().unwrap_or(0) }
    }

    pub fn covers(&self, epoch: Epoch) -> bool {
        self.epoch(epoch.agent).time >= epoch.time
    }

    pub fn raise(&mut self, Epoch { agent, time }: Epoch) {
        self.0.resize(self.0.len().max(agent + 1), 0);
        self.0[agent] = self.0[agent].max(time);
    }

    pub fn tick(&mut self, agent: usize) {
        self.raise(Epoch { agent, time: self.epoch(agent).time + 1 });
    }

    pub fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own = (*own).max(*other));
    }
}
