//! Rules about the cost of memory accesses.

mod access;
mod atomic_contention;
mod bank_conflict;
mod cute;
mod divergent_constant_access;
mod local_memory_array;
mod misaligned_access;
mod missing_restrict;
mod narrow_access;
mod uncoalesced_access;

use crate::{Category, Rule};

const CATEGORY: Category = Category::Memory;

#[rustfmt::skip]
pub(crate) static RULES: &[&Rule] = &[
    &atomic_contention::RULE,
    &bank_conflict::RULE,
    &divergent_constant_access::RULE,
    &local_memory_array::RULE,
    &misaligned_access::RULE,
    &missing_restrict::RULE,
    &narrow_access::RULE,
    &uncoalesced_access::RULE,
];
