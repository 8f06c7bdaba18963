//! A baseline of a whole project accepts a check of any part of it.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::harness::Project;

const FILES: usize = 7;

/// Helpers, kernels and launchers that several units share, each under its own `STEP`.
const SHARED: &str = "\
#pragma once
__device__ inline void put(float* o) { o[(blockIdx.x * blockDim.x + threadIdx.x) * STEP] = 1; }
__device__ inline void quiet(float* o) { o[threadIdx.x * STEP] = 2; }  // gpulint: ignore[memory]
template <int N> __global__ void __launch_bounds__(256) tiled(float* o) {
    __shared__ float s[8192];
    s[threadIdx.x * N] = 1;
    __syncthreads();
    o[threadIdx.x] = s[threadIdx.x];
}
template <int N> void go(float* o, int threads) { tiled<N><<<512, threads>>>(o); }
static __global__ void common(float* o) { put(o); }
";

const LISTED: &str = "\
template <int N> __global__ void listed(float* o) {
    if (N % 3 == 0) o[threadIdx.x * 32] = 0;
    if (N % 3 == 1) o[threadIdx.x * 64] = 1;
    if (N > 20) o[threadIdx.x * 96] = 2;
}
template <int N> void list(float* o) { listed<N><<<512, 128>>>(o); }
";

/// One thing that a unit does. A number is that of another unit, or a template's argument.
#[derive(Clone, Debug)]
enum Act {
    CallsHelper(&'static str),
    Instantiates(usize),
    LaunchesCommon,
    LaunchesKernelOf(usize),
    CallsLauncherOf(usize),
}

#[derive(Clone, Debug)]
struct Unit {
    folder: &'static str,
    step: u32,
    acts: Vec<(Act, u32)>,
}

fn any_unit() -> impl Strategy<Value = Unit> {
    let act = prop_oneof![
        select(vec!["put", "quiet"]).prop_map(Act::CallsHelper),
        (1..33usize).prop_map(Act::Instantiates),
        Just(Act::LaunchesCommon),
        (0..FILES).prop_map(Act::LaunchesKernelOf),
        (0..FILES).prop_map(Act::CallsLauncherOf),
    ];
    let acts = prop::collection::vec((act, select(vec![1, 16, 48, 64, 256])), 0..6);
    (select(vec!["a", "b", "b/c"]), select(vec![1, 1, 32]), acts)
        .prop_map(|(folder, step, acts)| Unit { folder, step, acts })
}

fn text(number: usize, unit: &Unit) -> String {
    let mut text = format!(
        "#define STEP {}
#include \"shared.cuh\"
__global__ void open{number}(float* o) {{ o[threadIdx.x * 1024 + threadIdx.y] = 0; }}
__global__ void wrapped{number}(float* o, int step) {{ o[threadIdx.x * step] = 0; }}
void launch{number}(float* o, int n) {{ wrapped{number}<<<512, n>>>(o, n / 8); }}
",
        unit.step
    );
    for (index, (act, threads)) in unit.acts.iter().enumerate() {
        let own = format!("own{number}_{index}");
        let (declaration, call) = match act {
            Act::CallsHelper(helper) => (
                format!("__global__ void {own}(float* o) {{ {helper}(o); }}"),
                format!("{own}<<<512, {threads}>>>(o)"),
            ),
            Act::Instantiates(n) => (String::new(), format!("go<{n}>(o, {threads})")),
            Act::LaunchesCommon => (String::new(), format!("common<<<512, {threads}>>>(o)")),
            Act::LaunchesKernelOf(other) => (
                format!("__global__ void open{other}(float*);"),
                format!("open{other}<<<512, dim3({threads}, 4)>>>(o)"),
            ),
            Act::CallsLauncherOf(other) => (
                format!("void launch{other}(float*, int);"),
                format!("launch{other}(o, {threads})"),
            ),
        };
        writeln!(text, "{declaration}\nvoid run_{own}(float* o) {{ {call}; }}").unwrap();
    }
    text
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_shard_and_every_file_alone_is_accepted(
        units in prop::collection::vec(any_unit(), FILES),
        lists in prop::collection::vec(1..30u32, 5),
    ) {
        let project = Project::new()
            .with_file("gpulint.toml", "max-instances = 3\ncompile = 'never'\nselect = ['all']\n")
            .with_file("shared.cuh", SHARED)
            .with_file("lists/listed.cuh", LISTED);
        let mut parts = vec!["shared.cuh".to_owned(), "lists/listed.cuh".into(), "lists".into()];
        for (number, unit) in units.iter().enumerate() {
            parts.push(format!("{}/unit{number}.cu", unit.folder));
            project.write(parts.last().unwrap(), text(number, unit));
        }
        for (number, n) in lists.iter().enumerate() {
            parts.push(format!("lists/list{number}.cu"));
            let text = format!("#include \"listed.cuh\"\ntemplate void list<{n}>(float*);\n");
            project.write(parts.last().unwrap(), text);
        }
        parts.extend((1..=3).map(|shard| format!("--shard {shard}/3")));

        project.run("check").ending(1);
        project.run("check --write-baseline baseline.json").ending(0);
        for part in parts {
            project.run(&format!("check --baseline baseline.json --fail-on hint {part}")).ending(0);
        }
    }
}
