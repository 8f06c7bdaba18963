//! The hardware model against measurements, the vendors' own tools, and their worked examples.

mod amd_memory;
mod amd_occupancy;
mod measured_copies;
mod measured_requests;
mod nvidia_occupancy;
mod occupancy;
mod requests;
mod schedule;
mod targets;

use std::path::{Path, PathBuf};
use std::process::Command;

use gpulint_hardware::{Cost, Request, Target};

fn target(name: &str) -> Target {
    name.parse().unwrap()
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Runs a tool that must be there and must succeed, and returns its output.
fn output_of(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}; run scripts/install-tools"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The cost and ideal that `price` gives the first `lanes` lanes at `address(lane)`.
fn priced(
    lanes: i64,
    width: u32,
    address: impl Fn(i64) -> i64,
    price: impl Fn(&Request) -> Cost,
) -> (u32, u32) {
    let addresses: Vec<i64> = (0..lanes).map(address).collect();
    let Cost { cost, ideal } = price(&Request { addresses: &addresses, active: u64::MAX, width });
    (cost, ideal)
}
