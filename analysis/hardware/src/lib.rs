//! GPU targets, occupancy and the cost of memory requests.
//!
//! Everything hangs off [`Target`], a small copyable name for an architecture and, optionally, one
//! card of it. The figures are in two tables, `architecture` and `card`; the rest is arithmetic that
//! is the same for both vendors. This crate knows nothing of program text.

mod architecture;
mod banks;
mod card;
mod cluster;
mod copy;
mod cuda_arch;
mod occupancy;
mod pipes;
mod request;
mod schedule;
mod target;
mod vendor;

pub use architecture::{Limits, Throughput};
pub use card::Card;
pub use cluster::{LARGEST_CLUSTER, PORTABLE_CLUSTER, cluster_blocks};
pub use copy::{CopyCost, copy_cost};
pub use cuda_arch::CudaArch;
pub use occupancy::{Demand, Limiter, NextStep, Occupancy};
pub use pipes::{Effort, Expansion, Mix, Pipe, latency};
pub use request::{Cost, LINE_BYTES, Request};
pub use schedule::{BankPass, BankSchedule};
pub use target::{Target, UnknownTarget, Variant};
pub use vendor::{Vendor, Words};
