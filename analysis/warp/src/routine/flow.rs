//! Loops, the order in which blocks run, and where the sides of a branch meet again.
//!
//! The order is reverse post-order with each loop's blocks kept together and followed by a
//! [`Step::Repeat`]. Always running the earliest step that has threads waiting makes them reconverge
//! as the hardware does: at the end of an `if`, at the end of a trip, and after a loop.

use gpulint_ir::{BlockId, Function, Register, Terminator};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Block(BlockId),
    /// The end of a trip of this loop, where its back edges lead.
    Repeat(usize),
}

pub(crate) struct Loop {
    pub header: BlockId,
    pub parent: Option<usize>,
    /// The position of its [`Step::Repeat`].
    pub end: usize,
    /// Sorted.
    pub written: Vec<Register>,
}

pub(crate) struct Flow {
    pub steps: Vec<Step>,
    /// Each block's index in `steps`; `usize::MAX` if it is unreachable.
    pub position: Vec<usize>,
    pub predecessors: Vec<SmallVec<[BlockId; 2]>>,
    pub loops: Vec<Loop>,
    /// The innermost loop around each block.
    pub loop_of: Vec<Option<usize>>,
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let successors =
            |block: usize| function.blocks[block].terminator.successors().map(BlockId::index);
        let order = reverse_post_order(count, 0, successors);
        let mut predecessors = vec![SmallVec::new(); count];
        for &block in &order {
            successors(block).for_each(|next| predecessors[next].push(BlockId::new(block)));
        }
        let mut flow = Self {
            steps: Vec::with_capacity(order.len()),
            position: ranks(count, &order),
            predecessors,
            loops: Vec::new(),
            loop_of: vec![None; count],
        };
        flow.find_loops(&order);
        flow.schedule(&order);
        for index in 0..flow.loops.len() {
            let instructions =
                flow.blocks_of(index).flat_map(|block| &function.block(block).instructions);
            let mut written: Vec<Register> =
                instructions.flat_map(|each| each.op.outputs()).copied().collect();
            written.sort_unstable();
            flow.loops[index].written = written;
        }
        flow
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        blocks_in(&self.steps)
    }

    pub fn blocks_of(&self, loop_index: usize) -> impl Iterator<Item = BlockId> {
        let Loop { header, end, .. } = self.loops[loop_index];
        blocks_in(&self.steps[self.position[header.index()]..end])
    }

    pub fn contains(&self, loop_index: usize, block: BlockId) -> bool {
        let Loop { header, end, .. } = self.loops[loop_index];
        (self.position[header.index()]..end).contains(&self.position[block.index()])
    }

    pub fn loop_headed_by(&self, block: BlockId) -> Option<usize> {
        self.loop_of[block.index()].filter(|&index| self.loops[index].header == block)
    }

    /// The step that an edge leads to: the end of the trip, if it is a back edge.
    pub fn destination(&self, from: BlockId, to: BlockId) -> usize {
        match self.loop_headed_by(to) {
            Some(index) if self.contains(index, from) => self.loops[index].end,
            _ => self.position[to.index()],
        }
    }

    /// Whether no trip gets from the header to a back edge without passing `block`.
    pub fn ends_every_trip(&self, function: &Function, loop_index: usize, block: BlockId) -> bool {
        let here = self.position[block.index()];
        let end = self.loops[loop_index].end;
        let jumps_over = |from: BlockId| {
            let mut targets = function.block(from).terminator.successors();
            targets.any(|to| (here + 1..=end).contains(&self.destination(from, to)))
        };
        self.loop_of[block.index()] == Some(loop_index)
            && !self.blocks_of(loop_index).take_while(|&earlier| earlier != block).any(jumps_over)
    }

    /// Finds inner loops first. A jump into the middle of a loop is left outside it.
    fn find_loops(&mut self, order: &[usize]) {
        for &header in order.iter().rev() {
            let rank = self.position[header];
            let is_later = |block: &&BlockId| self.position[block.index()] >= rank;
            let mut pending: Vec<BlockId> =
                self.predecessors[header].iter().filter(is_later).copied().collect();
            if pending.is_empty() {
                continue;
            }
            let index = self.loops.len();
            self.loops.push(Loop {
                header: BlockId::new(header),
                parent: None,
                end: 0,
                written: Vec::new(),
            });
            self.loop_of[header] = Some(index);
            while let Some(mut block) = pending.pop() {
                match std::iter::successors(self.loop_of[block.index()], |&each| {
                    self.loops[each].parent
                })
                .last()
                {
                    Some(outermost) if outermost == index => continue,
                    Some(outermost) => {
                        self.loops[outermost].parent = Some(index);
                        block = self.loops[outermost].header;
                    }
                    None => self.loop_of[block.index()] = Some(index),
                }
                pending.extend(self.predecessors[block.index()].iter().filter(is_later));
            }
        }
    }

    fn schedule(&mut self, order: &[usize]) {
        // The members of each loop, and last of the function; a header stands for its whole loop.
        let mut members = vec![Vec::new(); self.loops.len() + 1];
        for block in order.iter().map(|&block| BlockId::new(block)) {
            let owner = self
                .loop_headed_by(block)
                .map_or(self.loop_of[block.index()], |own| self.loops[own].parent);
            members[owner.unwrap_or(self.loops.len())].push(Step::Block(block));
        }
        let mut pending: Vec<Step> = members[self.loops.len()].iter().rev().copied().collect();
        while let Some(step) = pending.pop() {
            match step {
                Step::Block(block) => {
                    self.position[block.index()] = self.steps.len();
                    if let Some(index) = self.loop_headed_by(block) {
                        pending.push(Step::Repeat(index));
                        pending.extend(members[index].iter().rev());
                    }
                }
                Step::Repeat(index) => self.loops[index].end = self.steps.len(),
            }
            self.steps.push(step);
        }
    }

    /// Cooper, Harvey and Kennedy's dominator algorithm, on the reversed graph.
    pub(super) fn post_dominators(&self, function: &Function) -> Vec<Option<BlockId>> {
        let end = function.blocks.len();
        let is_last = |block: usize| {
            matches!(function.blocks[block].terminator, Terminator::Return(_) | Terminator::Exit)
        };
        let last: SmallVec<[BlockId; 2]> =
            self.blocks().filter(|block| is_last(block.index())).collect();
        let earlier = |block: usize| {
            self.predecessors.get(block).unwrap_or(&last).iter().map(|each| each.index())
        };
        let backward = reverse_post_order(end + 1, end, earlier);
        let rank = ranks(end + 1, &backward);
        let mut join: Vec<Option<usize>> = vec![None; end + 1];
        join[end] = Some(end);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &backward[1..] {
                let successors = function.blocks[block].terminator.successors().map(BlockId::index);
                let known = successors
                    .chain(is_last(block).then_some(end))
                    .filter(|&next| join[next].is_some());
                let common = known.reduce(|mut a, mut b| {
                    while a != b {
                        let later = if rank[a] > rank[b] { &mut a } else { &mut b };
                        *later = join[*later].unwrap_or(end);
                    }
                    a
                });
                changed |= std::mem::replace(&mut join[block], common) != common;
            }
        }
        join[..end]
            .iter()
            .map(|join| join.filter(|&block| block != end).map(BlockId::new))
            .collect()
    }
}

fn blocks_in(steps: &[Step]) -> impl DoubleEndedIterator<Item = BlockId> {
    steps.iter().filter_map(|step| match *step {
        Step::Block(block) => Some(block),
        Step::Repeat(_) => None,
    })
}

fn ranks(count: usize, order: &[usize]) -> Vec<usize> {
    let mut ranks = vec![usize::MAX; count];
    order.iter().enumerate().for_each(|(rank, &node)| ranks[node] = rank);
    ranks
}

/// Visits the last successor first, so that the result has `then` before `otherwise`.
fn reverse_post_order<I: DoubleEndedIterator<Item = usize>>(
    count: usize,
    start: usize,
    successors: impl Fn(usize) -> I,
) -> Vec<usize> {
    let mut seen = vec![false; count];
    seen[start] = true;
    let mut order = Vec::with_capacity(count);
    let mut stack = vec![(start, successors(start))];
    while let Some((node, rest)) = stack.last_mut() {
        match rest.next_back() {
            Some(next) if !std::mem::replace(&mut seen[next], true) => {
                stack.push((next, successors(next)))
            }
            Some(_) => {}
            None => {
                order.push(*node);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
