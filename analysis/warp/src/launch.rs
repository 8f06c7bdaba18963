//! How a kernel is launched: the evaluator's input, and what host evaluation finds.

use gpulint_ir::Name;
use gpulint_ir::Type;

/// The shape and arguments of a launch, with no positions, so that it can key a cache.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Launch {
    pub block: [u32; 3],
    pub grid: [Option<u32>; 3],
    pub cluster: Option<[u32; 3]>,
    pub dynamic_shared: Option<u32>,
    /// One for each parameter; missing ones are unknown.
    pub arguments: Vec<Argument>,
    pub sizing: Sizing,
}

/// How the host derives a launch from sizes that are known only at run time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sizing {
    /// For each axis of the grid.
    pub rounded_up: [Option<RoundedUp>; 3],
    pub example: Option<ExampleSizes>,
}

/// An axis of the grid that is a size over a tile, rounded up, where nothing shows that the tile divides the size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RoundedUp {
    /// `None` if it is the block's own size along that axis.
    pub tile: Option<u32>,
    /// The kernel's parameter, or field of one, that is given the size.
    pub size: Option<Name>,
}

/// The launch as it is when each unknown that sizes its memory has one round number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ExampleSizes {
    pub grid: [Option<u32>; 3],
    pub dynamic_shared: Option<u32>,
    pub arguments: Vec<Argument>,
    /// For each pointer, the arguments that have no part in the size of its allocation.
    pub unrelated: Vec<(Name, Vec<Name>)>,
}

impl Launch {
    pub(crate) fn example(&self) -> Option<Self> {
        let ExampleSizes { grid, dynamic_shared, arguments, .. } = self.sizing.example.clone()?;
        Some(Self {
            grid,
            dynamic_shared,
            arguments,
            cluster: self.cluster,
            ..Self::of_block(self.block)
        })
    }

    /// A launch of which only the block is known.
    pub fn of_block(block: [u32; 3]) -> Self {
        Self {
            block,
            grid: [None; 3],
            cluster: None,
            dynamic_shared: None,
            arguments: Vec::new(),
            sizing: Sizing::default(),
        }
    }

    /// The blocks of a cluster, which the kernel may declare itself.
    pub fn cluster_of(&self, program: &gpulint_ir::Program) -> Option<[u32; 3]> {
        Some(program.attributes.cluster.or(self.cluster)?.map(|size| size.max(1)))
    }

    pub fn threads(&self) -> u64 {
        self.block.iter().fold(1, |threads, &size| threads.saturating_mul(size.into()))
    }

    /// The `threadIdx` of a thread, from its number in the block.
    pub fn thread_index(&self, thread: u32) -> [u32; 3] {
        let [x, y, _] = self.block.map(|size| size.max(1));
        [thread % x, thread / x % y, thread / x / y]
    }

    pub(crate) fn has_unknown_numbers(&self) -> bool {
        let mut parts = self.arguments.iter().flat_map(|argument| &argument.parts);
        self.arguments.is_empty() || parts.any(|part| matches!(part.value, Known::Same(..)))
    }

    pub fn blocks(&self) -> Option<u64> {
        self.grid.iter().try_fold(1u64, |blocks, &size| Some(blocks.saturating_mul(size?.into())))
    }
}

/// What is known of one argument. A scalar has one part, at offset 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Argument {
    pub parts: Vec<ArgumentPart>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArgumentPart {
    pub offset: u64,
    pub ty: Type,
    pub value: Known,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Known {
    /// An integer, or a null pointer.
    Int(i64),
    /// The bits of an `f64`.
    Float(u64),
    /// `offset` bytes into a device allocation of `bytes`, whose start is aligned to 256.
    Allocation { offset: i64, bytes: Option<u64> },
    /// An unknown integer, equal to every other part of this launch with the same number.
    Same(u32, Bounds),
}

/// What the conditions on the way to a launch say about an unknown integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub least: i64,
    pub most: i64,
    pub multiple_of: i64,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { least: i64::MIN, most: i64::MAX, multiple_of: 1 }
    }
}

impl Bounds {
    pub(crate) fn contains(self, number: i64) -> bool {
        (self.least..=self.most).contains(&number) && number % self.multiple_of == 0
    }

    /// A number within the bounds, close to `number`.
    pub(crate) fn nearest(self, number: i64) -> i64 {
        let inside = number.min(self.most).max(self.least);
        let below = inside.saturating_sub(inside.rem_euclid(self.multiple_of));
        let above = below.saturating_add(self.multiple_of);
        if below < self.least || (below == 0 && number > 0 && above <= self.most) {
            above
        } else {
            below
        }
    }
}
