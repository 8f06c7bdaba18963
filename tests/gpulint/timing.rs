//! Floors on how well times, bounds and gains match what GPUs measured, and the flags that give sizes.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::harness::{Project, repository};

/// Measured gains from which a mend matters, and up to which it does not.
const MATTERS: f64 = 1.25;
const POINTLESS: f64 = 1.1;

fn rows(path: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(repository(&format!("corpus/timing/{path}.jsonl"))).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn name(row: &Value) -> &str {
    row["signature"].as_str().unwrap().split('(').next().unwrap()
}

fn off_by(predicted: Option<f64>, measured: f64) -> f64 {
    predicted.map_or(f64::MAX, |predicted| (predicted / measured).max(measured / predicted))
}

fn median_percent(mut ratios: Vec<f64>) -> f64 {
    ratios.sort_by(f64::total_cmp);
    100.0 * (ratios[ratios.len() / 2] - 1.0)
}

fn percent(verdicts: impl IntoIterator<Item = bool>) -> f64 {
    let verdicts: Vec<bool> = verdicts.into_iter().collect();
    100.0 * verdicts.iter().filter(|&&holds| holds).count() as f64 / verdicts.len() as f64
}

/// A unit is right if it is within 15 points of the busiest, and waiting if no unit is at 70%.
fn is_right_bound(bound: &str, load: &Value) -> bool {
    let busiest = load.as_object().unwrap().values().filter_map(Value::as_f64).fold(0.0, f64::max);
    load[bound].as_f64().map_or(busiest < 0.7, |own| busiest > 0.45 && own >= busiest - 0.15)
}

/// The median error, and the shares within 1.5x, within 2x and with the right bound.
fn score(project: Project, folder: &str, card: &str) -> [f64; 4] {
    let kernels = project
        .with_corpus(&format!("timing/{folder}programs"))
        .report(&format!("--arch {card} --compile auto ."));
    let (mut errors, mut bounds, mut instructions) = (Vec::new(), Vec::new(), Vec::new());
    for row in rows(&format!("{folder}{card}")) {
        let time = &kernels.iter().find(|kernel| kernel["name"] == name(&row)).unwrap()["time"];
        errors.push(off_by(time["microseconds"].as_f64(), row["microseconds"].as_f64().unwrap()));
        instructions
            .push(off_by(time["instructions"].as_f64(), row["instructions"].as_f64().unwrap()));
        bounds.push(is_right_bound(time["bound"].as_str().unwrap(), &row["load"]));
    }
    let within = |factor| percent(errors.iter().map(|&error| error <= factor));
    let figures = [median_percent(errors.clone()), within(1.5), within(2.0), percent(bounds)];
    println!(
        "{folder}{card}: {figures:.1?}; instructions off by {:.1}%",
        median_percent(instructions)
    );
    figures
}

#[test]
fn times_and_bounds_from_source_match_an_h100_and_an_h200() {
    for (card, most_error) in [("h100", 9.0), ("h200", 11.0)] {
        let [error, near, within_two, bound] = score(Project::new(), "", card);
        assert!(error <= most_error && near >= 95.0 && within_two >= 98.0 && bound >= 95.0);
    }
}

#[test]
fn kernels_that_were_written_after_the_model_are_timed_nearly_as_well() {
    let [error, near, within_two, _] = score(Project::new(), "held-out/", "h200");
    assert!(error <= 14.0 && near >= 88.0 && within_two >= 93.0);
}

#[test]
#[ignore = "needs the installed tools"]
fn times_from_machine_code_match_an_h100() {
    let [error, near, within_two, bound] = score(Project::new().with_toolkit("cuda13"), "", "h100");
    assert!(error <= 8.0 && near >= 95.0 && within_two >= 98.0 && bound >= 95.0);
}

#[test]
fn a_flaw_is_a_warning_where_mending_it_gained_time() {
    let findings = Project::new().with_corpus("timing/programs").check("--arch h100 .");
    let truth = rows("h100");
    let times: BTreeMap<&str, f64> =
        truth.iter().map(|row| (name(row), row["microseconds"].as_f64().unwrap())).collect();
    let (mut wrong, mut errors) = (Vec::new(), Vec::new());
    for pair in rows("pairs") {
        let gain = times[pair["a"].as_str().unwrap()] / times[pair["b"].as_str().unwrap()];
        let own = || {
            findings
                .iter()
                .filter(|finding| finding["kernel"] == pair["a"] && finding["rule"] == pair["rule"])
        };
        let is_warned = own().any(|finding| finding["severity"] != "hint");
        if !(POINTLESS..MATTERS).contains(&gain) && is_warned != (gain >= MATTERS) {
            wrong.push(pair["a"].clone());
        }
        if gain >= MATTERS {
            errors.push(off_by(
                own().filter_map(|finding| finding["gain"].as_f64()).reduce(f64::max),
                gain,
            ));
        }
    }
    let error = median_percent(errors);
    println!("gains are off by {error:.1}%");
    assert_eq!(wrong, [Value::Null; 0]);
    assert!(error <= 12.0);
}

const SCALE: &str = "__global__ void scale(float* x, int n, int stride) {
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) x[i * stride] *= 2;
}
";

#[test]
fn flags_comments_and_settings_give_a_time_where_the_source_has_no_sizes() {
    let time = |project: Project, flags: &str| {
        project.report(&format!("--arch h100 {flags} k.cu"))[0]["time"].clone()
    };
    let plain = || Project::new().with_file("k.cu", SCALE);
    let open = time(plain(), "");
    assert!(open["microseconds"].is_null() && open["dram_bytes"].is_null());
    assert_eq!(open["assumes"], serde_json::json!(["n", "stride", "gridDim"]));

    let flagged = time(plain(), "--grid 4096 --arg n=67108864 --arg stride=1");
    assert_eq!((&flagged["bound"], &flagged["assumes"]), (&"dram".into(), &serde_json::json!([])));
    // Half a gigabyte at about three terabytes a second.
    assert!((160.0..200.0).contains(&flagged["microseconds"].as_f64().unwrap()), "{flagged}");
    let comment =
        format!("// gpulint: args=n=67108864, stride=1 grid=4096 as in the paper\n{SCALE}");
    assert_eq!(time(Project::new().with_file("k.cu", comment), ""), flagged);
    let settings = "[kernels.scale]\ngrid = [4096]\nargs = { n = 67108864, stride = 1 }\n";
    assert_eq!(time(plain().with_file("gpulint.toml", settings), ""), flagged);
}

#[test]
fn a_value_that_no_kernel_can_take_is_an_error() {
    let project = Project::new().with_file("k.cu", SCALE);
    project.run("check --arg m=4 k.cu").ending(2).remarking("no kernel has a parameter `m`");
    project.run("check --arg n=1.5 k.cu").ending(2).remarking("`n` takes an integer of 32 bits");
    project
        .run("check --arg n=9999999999 k.cu")
        .ending(2)
        .remarking("`n` takes an integer of 32 bits");
    project.run("check --arg x=1 k.cu").ending(2).remarking("`x` is a pointer");
    project.write("k.cu", format!("// gpulint: args=m=4\n{SCALE}"));
    project.run("check k.cu").ending(2).remarking("`scale` has no parameter `m`");
}

#[test]
fn a_triangular_nest_does_half_the_work_of_a_square_one() {
    let kernel = |name: &str, bound: &str| {
        format!(
            "__global__ void {name}(const float* x, float* y, int n) {{
                float sum = 0;
                for (int i = 0; i < n; ++i) for (int j = 0; j < {bound}; ++j) sum += x[i * n + j];
                y[threadIdx.x] = sum;
            }}
            void run_{name}(float* x) {{ {name}<<<1, 32>>>(x, x, 2000); }}\n"
        )
    };
    let kernels = Project::new()
        .with_file("k.cu", kernel("square", "n") + &kernel("triangle", "i"))
        .report("k.cu");
    let [square, triangle] =
        [0, 1].map(|index| kernels[index]["time"]["instructions"].as_f64().unwrap());
    assert!((0.35..0.75).contains(&(triangle / square)), "{triangle} of {square}");
}

#[test]
fn the_gain_sets_the_level_unless_the_user_does() {
    let source = "__global__ void spread(float* x) { x[(blockIdx.x * 64 + threadIdx.x) * 32] = 0; }
        void run(float* x) { spread<<<BLOCKS, 64>>>(x); }";
    let level = |blocks: u32, settings: &str| {
        let project = Project::new().with_file("k.cu", source).with_file("gpulint.toml", settings);
        project.check(&format!("-D BLOCKS={blocks} k.cu"))[0]["severity"].clone()
    };
    assert_eq!([level(1, ""), level(8192, "")], ["hint", "warning"]);
    assert_eq!(level(8192, "[thresholds]\nmin-gain = 1000"), "hint");
    assert_eq!(level(1, "[rules]\nuncoalesced-access = 'error'"), "error");

    let project = Project::new().with_file("k.cu", source);
    project.run("check -D BLOCKS=1 .").ending(0).printing("--hints shows them");
    project.run("check -D BLOCKS=1 --hints .").ending(0).printing("hint[uncoalesced-access]");
}

#[test]
fn a_profiles_duration_stands_beside_the_estimate() {
    let page = "\"ID\",\"Kernel Name\",\"gpu__time_duration.sum\"\n\"\",\"\",\"us\"\n\"0\",\"scale(float *, int, int)\",\"181.5\"\n";
    let project = Project::new().with_file("k.cu", SCALE).with_file("raw.csv", page);
    project.run("report --profile raw.csv k.cu").ending(0).printing("measured 181.5 µs");
}

#[test]
fn the_roof_is_that_of_the_precision_that_does_the_work() {
    let source = "__global__ void k(T* x) { T v = x[blockIdx.x * 256 + threadIdx.x]; x[blockIdx.x * 256 + threadIdx.x] = v * v + v; }
        void run(T* x) { k<<<65536, 256>>>(x); }";
    let project = Project::new().with_file("k.cu", source);
    let ridge = |ty| {
        project.report(&format!("--arch h100 -DT={ty} k.cu"))[0]["roofline"]["ridge"]
            .as_f64()
            .unwrap()
    };
    assert!((ridge("float") / ridge("double") - 2.0).abs() < 0.05);
}
