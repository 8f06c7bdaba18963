//! The model's constants against the counters of the microbenchmarks.

use gpulint_hardware::{Expansion, Pipe, latency};
use gpulint_timing::rates::*;
use gpulint_warp::{CONSTANT_ADDRESS_PASSES, SHARED_FLOAT_ATOMIC_PASSES};
use serde_json::Value;

/// What `benchmarks.cu` and the H200 that ran it are made of.
const TRIPS: f64 = 2048.0;
const MEGAHERTZ: f64 = 1980.0;
const BYTES_PER_NANOSECOND: f64 = 4800.0;
const L2_BYTES: f64 = 50.0 * 1024.0 * 1024.0;

fn counter(benchmark: &str, name: &str) -> f64 {
    let all: Value =
        serde_json::from_str(include_str!("../../../corpus/timing/rates/h200.json")).unwrap();
    all[benchmark][name].as_f64().unwrap_or_else(|| panic!("no {name} for {benchmark}"))
}

/// Without those of the launch.
fn cycles(benchmark: &str) -> f64 {
    counter(benchmark, "cycles") - counter("launch", "cycles")
}

fn assert_close(figures: &[(&str, f64, f64)]) {
    let is_off = |&&(_, model, measured): &&(&str, f64, f64)| {
        (model - measured).abs() > 0.08 * measured.abs()
    };
    assert_eq!(figures.iter().filter(is_off).collect::<Vec<_>>(), [&("", 0.0, 0.0); 0]);
}

#[test]
fn rates_are_those_that_were_measured() {
    let micros = |name| counter(name, "nanoseconds") / 1000.0;
    let sectors = |name| counter(name, "l2_sectors") / cycles(name);
    let requests = |name| counter(name, "l2_requests") / cycles(name);
    let busy = |name, bytes| counter(name, bytes) / BYTES_PER_NANOSECOND;
    let writing =
        counter("dram.copy", "nanoseconds") - busy("dram.copy", "dram_read") / DRAM_READ_EFFICIENCY;
    let shared_requests = 32.0 * 256.0;
    assert_close(&[
        ("launch", LAUNCH_MICROSECONDS, micros("launch")),
        ("wait", WAIT_MICROSECONDS, micros("host.wait") - micros("launch")),
        ("allocation", ALLOCATION_MICROSECONDS, micros("host.allocation") - micros("launch")),
        ("blocks", BLOCK_CYCLES, cycles("blocks") * MEASURED_MULTIPROCESSORS / f64::from(1 << 20)),
        (
            "issue",
            ISSUE_EFFICIENCY,
            counter("rate.fp32", "instructions")
                / (4.0 * MEASURED_MULTIPROCESSORS * cycles("rate.fp32")),
        ),
        ("mma", MMA_PRODUCTS, 32.0 * TRIPS * 4.0 * 4096.0 / (micros("rate.mma") * MEGAHERTZ)),
        (
            "read",
            DRAM_READ_EFFICIENCY,
            busy("dram.read", "dram_read") / counter("dram.read", "nanoseconds"),
        ),
        ("write", DRAM_WRITE_EFFICIENCY, busy("dram.copy", "dram_written") / writing),
        (
            "burst",
            DRAM_BURST_BYTES,
            counter("dram.scattered", "dram_read") / counter("dram.scattered", "l2_requests"),
        ),
        (
            "spread",
            1.0 + 2.0 * DRAM_LATENCY_SPREAD,
            4.0 * cycles("plain.sum") / cycles("chase.dram"),
        ),
        (
            "dirty",
            L2_DIRTY_SHARE,
            (counter("dram.copy", "dram_read") - counter("dram.copy", "dram_written")) / L2_BYTES,
        ),
        ("l2 read", L2_READ_SECTORS, sectors("l2.read.wide")),
        ("l2 scattered", L2_READ_REQUESTS, requests("l2.read.128")),
        ("l2 write", L2_WRITE_SECTORS, sectors("l2.write.wide")),
        (
            "l2 partial",
            L2_PARTIAL_WRITES,
            (requests("l2.write.128").recip() - L2_WRITE_SECTORS.recip()).recip(),
        ),
        ("atomics", L2_ATOMIC_SECTORS, sectors("atomic.32")),
        ("one address", ATOMIC_ADDRESS_CYCLES, requests("atomic.address").recip()),
        ("one line", ATOMIC_SECTOR_CYCLES, sectors("atomic.line").recip()),
        ("slice", SLICE_BYTES, 1024.0 * cycles("atomic.lines") / cycles("atomic.line")),
        ("port read", PORT_READ_SECTORS, sectors("port.read")),
        ("port scattered", PORT_READ_REQUESTS, requests("port.read.scattered")),
        ("port write", PORT_WRITE_SECTORS, sectors("port.write")),
        ("port scattered write", PORT_WRITE_REQUESTS, requests("port.write.scattered")),
        (
            "shared atomic",
            SHARED_FLOAT_ATOMIC_PASSES,
            cycles("shared_atomic.float.0") / shared_requests / 32.0,
        ),
        ("constant", CONSTANT_ADDRESS_PASSES, cycles("constant.1") / shared_requests / 32.0),
    ]);
}

#[test]
fn the_share_of_a_working_set_that_l2_keeps_is_as_measured() {
    for megabytes in [16, 32, 64] {
        let name = format!("l2.capacity.{megabytes}");
        let measured = 1.0 - counter(&name, "dram_read") / (32.0 * counter(&name, "l2_sectors"));
        let model = (NONE_HIT - f64::from(megabytes << 20) / L2_BYTES) / (NONE_HIT - ALL_HIT);
        assert!((model.min(1.0) - measured).abs() < 0.1, "{megabytes} MB: {model} for {measured}");
    }
}

#[test]
fn latencies_are_those_that_were_measured() {
    // The set-up of a chain takes about this long.
    let step = |name: &str| (cycles(&format!("latency.{name}")) - 600.0) / TRIPS;
    // Two instructions turn a loaded index into the next address.
    let load = |name, trips: u32| cycles(name) / f64::from(trips) - 2.0 * latency::ARITHMETIC;
    assert_close(&[
        ("fp32", latency::ARITHMETIC, step("fp32")),
        ("fp64", latency::FP64, step("fp64")),
        ("sfu", latency::SFU, step("sfu")),
        ("mma", 2.0 * latency::TENSOR, step("mma")),
        ("shuffle", latency::SHUFFLE, step("shuffle")),
        ("shared", latency::SHARED, step("shared") - latency::ARITHMETIC),
        ("branch", latency::BRANCH, step("branch")),
        ("barrier", latency::BARRIER, step("barrier") - latency::ARITHMETIC),
        ("l1", latency::L1, load("chase.l1", 1 << 14)),
        ("l2", latency::L2, load("chase.l2", 1 << 18)),
        ("dram", latency::DRAM, load("chase.dram", 1 << 14)),
    ]);
}

#[test]
fn expansions_are_those_that_were_measured() {
    use Expansion::*;
    let routines = [
        (Divide, "divide"),
        (Sqrt, "sqrt"),
        (Rsqrt, "rsqrt"),
        (Exp, "exp"),
        (Log, "log"),
        (Pow, "pow"),
        (Sin, "sin"),
        (Tanh, "tanh"),
        (Erf, "erf"),
        (Atan, "atan"),
    ];
    let floats = routines
        .iter()
        .flat_map(|&(expansion, name)| [(expansion, "f32", name), (expansion, "f64", name)]);
    let others = [
        (FastDivide, "fast", "divide"),
        (FastExp, "fast", "exp"),
        (FastSin, "fast", "sin"),
        (IntegerDivide, "i32", "divide"),
        (RepeatedDivide, "i32", "divide_by_invariant"),
        (WideDivide, "i64", "divide"),
    ];
    for (expansion, kind, name) in floats.chain(others) {
        let (effort, empty) =
            (expansion.effort(kind == "f64"), if kind == "f64" { "f64" } else { "f32" });
        let own = |counted| {
            (counter(&format!("latency.{kind}.{name}"), counted)
                - counter(&format!("latency.{empty}.nothing"), counted))
                / TRIPS
        };
        for (counted, model) in [
            ("instructions", effort.mix.total()),
            ("sfu", effort.mix[Pipe::Sfu]),
            ("fp64", effort.mix[Pipe::Fp64]),
            ("cycles", effort.cycles),
        ] {
            assert!(
                (model - own(counted)).abs() <= 0.6 + 0.03 * model,
                "{kind} {name}: {counted} {model}, not {}",
                own(counted)
            );
        }
    }
}
