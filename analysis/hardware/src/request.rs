//! The cost of one warp's request to memory. Pricing allocates nothing.

use crate::banks::{BANK_BYTES, MAX_BANKS, Service};
use crate::{BankSchedule, Target};

const MAX_LANES: usize = 64;
/// The widest access to shared memory, which is also one row of an `ldmatrix` matrix.
const WIDEST_SHARED: u32 = 16;
const MATRIX_ROWS: u32 = 8;
/// The unit in which the caches keep tags, and in which L1 asks L2.
pub const LINE_BYTES: u32 = 128;
/// The lines that L1 looks up in one pass.
const TAGS_PER_PASS: u32 = 4;

/// One instruction's accesses, executed by one warp.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// One byte address for each lane. Lanes beyond its end are inactive.
    pub addresses: &'a [i64],
    /// Bit `i` is set if lane `i` takes part.
    pub active: u64,
    /// The bytes that each lane moves.
    pub width: u32,
}

/// What a request takes, and the least that its bytes could take. Both are 0 with no active lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cost {
    pub cost: u32,
    pub ideal: u32,
}

impl Cost {
    fn new(cost: u32, ideal: u32) -> Self {
        Self { cost, ideal: ideal.min(cost) }
    }
}

impl Request<'_> {
    pub(crate) fn mask(&self) -> u64 {
        self.active & low_bits(self.addresses.len())
    }

    /// The units of `unit_bytes` that the active lanes' bytes would fill.
    fn packed_units(&self, unit_bytes: u32) -> u32 {
        self.mask().count_ones().saturating_mul(self.width.max(1)).div_ceil(unit_bytes)
    }

    /// The addresses of the active lanes of `group`, ascending, in `buffer`.
    fn sorted<'b>(&self, group: u64, buffer: &'b mut [i64; MAX_LANES]) -> &'b [i64] {
        let mut count = 0;
        for lane in lanes_of(self.mask() & group) {
            buffer[count] = self.addresses[lane];
            count += 1;
        }
        let addresses = &mut buffer[..count];
        addresses.sort_unstable();
        addresses
    }

    /// Calls `visit` once for each aligned unit, a power of two in size, that `group` touches.
    fn for_each_unit(&self, group: u64, unit_bytes: u32, mut visit: impl FnMut(i64)) {
        let shift = unit_bytes.trailing_zeros();
        let mut unseen = i64::MIN;
        for &address in self.sorted(group, &mut [0; MAX_LANES]) {
            let last = address.saturating_add(i64::from(self.width.max(1)) - 1) >> shift;
            (unseen.max(address >> shift)..=last).for_each(&mut visit);
            unseen = last + 1;
        }
    }

    /// The distinct words in the fullest bank.
    fn passes(&self, group: u64, banks: u32) -> u32 {
        let mut words = [0; MAX_BANKS];
        self.for_each_unit(group, BANK_BYTES, |word| {
            words[word as usize & (banks as usize - 1)] += 1
        });
        words.into_iter().max().unwrap_or(0)
    }

    /// The distinct cache lines that it touches.
    pub fn lines(&self) -> Cost {
        let mut lines = 0;
        self.for_each_unit(u64::MAX, LINE_BYTES, |_| lines += 1);
        Cost::new(lines, self.packed_units(LINE_BYTES))
    }

    /// The most lanes that have one address.
    pub fn most_repeats(&self) -> u32 {
        let mut buffer = [0; MAX_LANES];
        let runs = self.sorted(u64::MAX, &mut buffer).chunk_by(i64::eq);
        runs.map(|run| run.len() as u32).max().unwrap_or(0)
    }

    /// Whether every active lane has the address of lane `lane ^ distance`, where that is active.
    fn is_paired(&self, distance: usize) -> bool {
        let mask = self.mask();
        lanes_of(mask).all(|lane| {
            let partner = lane ^ distance;
            mask >> partner & 1 == 0 || self.addresses[lane] == self.addresses[partner]
        })
    }
}

fn low_bits(count: usize) -> u64 {
    if count >= MAX_LANES { u64::MAX } else { (1 << count) - 1 }
}

pub(crate) fn lanes_of(mask: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

impl Target {
    /// The unit in which global memory moves: a sector, or a cache line on AMD.
    pub fn sector_bytes(self) -> u32 {
        self.table().sector_bytes
    }

    /// The banks of shared memory, each 4 bytes wide.
    pub fn banks(self) -> u32 {
        self.shared_service(WIDEST_SHARED, true).banks
    }

    /// The distinct sectors that a request to global memory touches.
    pub fn global_cost(self, request: &Request) -> Cost {
        let mut sectors = 0;
        request.for_each_unit(u64::MAX, self.sector_bytes(), |_| sectors += 1);
        Cost::new(sectors, request.packed_units(self.sector_bytes()))
    }

    /// The passes through shared memory that a request takes. A store or atomic has `is_load` false.
    pub fn shared_cost(self, request: &Request, is_load: bool) -> Cost {
        let service = self.shared_service(request.width, is_load);
        let least = u32::from(self.table().shared_memory.serves_idle_groups && request.mask() != 0);
        let groups = self.shared_groups(request, is_load);
        let passes = groups.map(|group| request.passes(group, service.banks).max(least));
        // One pass serves at most one group, however narrow the accesses are.
        let filled_groups = request.mask().count_ones().div_ceil(service.groups[0].count_ones());
        Cost::new(passes.sum(), filled_groups.max(least * service.groups.len() as u32))
    }

    /// The passes through L1 that a request to global memory takes. Its data lies in the same banks as
    /// shared memory's.
    pub fn cache_cost(self, request: &Request) -> Cost {
        let data = self.shared_cost(request, false);
        Cost::new(data.cost.max(request.lines().cost.div_ceil(TAGS_PER_PASS)), data.ideal)
    }

    /// The passes of an `ldmatrix` or `stmatrix` of 1, 2 or 4 matrices, whatever `request.width` says.
    pub fn matrix_cost(self, request: &Request, matrices: u32) -> Cost {
        let rows = Request { width: WIDEST_SHARED, ..*request };
        let groups = self.matrix_groups().take(matrices as usize);
        Cost::new(groups.map(|group| rows.passes(group, self.banks())).sum(), matrices)
    }

    /// The passes that [`Self::shared_cost`] counts, lane by lane.
    pub fn shared_schedule(self, request: &Request, is_load: bool) -> BankSchedule {
        let banks = self.shared_service(request.width, is_load).banks;
        BankSchedule::new(request, self.shared_groups(request, is_load), banks)
    }

    /// The passes that [`Self::matrix_cost`] counts, lane by lane.
    pub fn matrix_schedule(self, request: &Request) -> BankSchedule {
        let rows = Request { width: WIDEST_SHARED, ..*request };
        BankSchedule::new(&rows, self.matrix_groups(), self.banks())
    }

    /// The distinct addresses of a request to constant memory, which are served one at a time.
    pub fn constant_cost(self, request: &Request) -> Cost {
        let mut buffer = [0; MAX_LANES];
        let distinct = request.sorted(u64::MAX, &mut buffer).chunk_by(i64::eq).count();
        Cost::new(distinct as u32, 1)
    }

    /// The masks of the lanes that shared memory serves together.
    fn shared_groups(self, request: &Request, is_load: bool) -> impl Iterator<Item = u64> {
        let merges = is_load
            && request.width > BANK_BYTES
            && self.table().shared_memory.merges_paired_loads
            && (request.is_paired(1) || request.is_paired(2));
        let groups = self.shared_service(request.width, is_load).groups;
        groups.chunks(if merges { 2 } else { 1 }).map(|groups| groups.iter().sum())
    }

    /// The lanes that give the rows of each matrix.
    fn matrix_groups(self) -> impl Iterator<Item = u64> {
        (0..self.lanes() / MATRIX_ROWS)
            .map(|matrix| low_bits(MATRIX_ROWS as usize) << (matrix * MATRIX_ROWS))
    }

    fn shared_service(self, width: u32, is_load: bool) -> &'static Service {
        let memory = self.table().shared_memory;
        let [narrow, double, quad] = if is_load { &memory.loads } else { &memory.stores };
        match width {
            ..=4 => narrow,
            5..=8 => double,
            _ => quad,
        }
    }
}
