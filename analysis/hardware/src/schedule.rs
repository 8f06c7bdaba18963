//! Which lanes shared memory serves in which pass, for messages and lane maps.

use std::collections::BTreeMap;

use crate::Request;
use crate::banks::BANK_BYTES;
use crate::request::lanes_of;

/// For each bank, the mask of the lanes that it serves in one pass. They all use the same word.
pub type BankPass = Vec<u64>;

/// The passes of one request to shared memory, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BankSchedule {
    pub banks: usize,
    /// The passes of each group of lanes that is served together.
    groups: Vec<Vec<BankPass>>,
}

impl BankSchedule {
    pub(crate) fn new(request: &Request, groups: impl Iterator<Item = u64>, banks: u32) -> Self {
        let of_group = |group: u64| {
            let mut users: BTreeMap<i64, u64> = BTreeMap::new();
            for lane in lanes_of(request.mask() & group) {
                let first = request.addresses[lane];
                let last = first.saturating_add(i64::from(request.width.max(1)) - 1);
                let [first, last] = [first, last].map(|byte| byte.div_euclid(BANK_BYTES.into()));
                (first..=last).for_each(|word| *users.entry(word).or_default() |= 1 << lane);
            }
            let mut passes: Vec<BankPass> = Vec::new();
            for (word, lanes) in users {
                let bank = word.rem_euclid(banks.into()) as usize;
                let free = passes.partition_point(|pass| pass[bank] != 0);
                passes.resize(passes.len().max(free + 1), vec![0; banks as usize]);
                passes[free][bank] = lanes;
            }
            passes
        };
        Self { banks: banks as usize, groups: groups.map(of_group).collect() }
    }

    pub fn passes(&self) -> impl Iterator<Item = &BankPass> {
        self.groups.iter().flatten()
    }

    /// The most different words that one group asks of a bank.
    pub fn depth(&self, bank: usize) -> usize {
        let depths = self.groups.iter().map(|it| it.partition_point(|pass| pass[bank] != 0));
        depths.max().unwrap_or(0)
    }

    /// One lane for each word of the worst conflict; `None` if no two lanes compete for a bank.
    pub fn worst_conflict(&self) -> Option<u64> {
        let passes = self.groups.iter().rev().max_by_key(|passes| passes.len())?;
        let bank = passes.last()?.iter().position(|&lanes| lanes != 0)?;
        let lowest = |pass: &BankPass| pass[bank] & pass[bank].wrapping_neg();
        let rivals = passes.iter().map(lowest).fold(0, |all, lane| all | lane);
        (rivals.count_ones() > 1).then_some(rivals)
    }
}
