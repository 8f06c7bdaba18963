//! Hovers, hints, lenses, symbols, code actions and the panel's data.

use serde_json::{Value, json};

use super::client::{Client, assert_contains, range_of};
use super::{COLUMN_READ, FLIP};
use crate::harness::Project;

const TILES: &str = "\
template <int KB>
__global__ void stage(float *data, int n) {
    __shared__ float buffer[KB * 256];
    buffer[threadIdx.x] = data[threadIdx.x * n];
    __syncthreads();
    if (threadIdx.x % 64 < 32) data[threadIdx.x] = buffer[255 - threadIdx.x];
    if (threadIdx.x % 2) data[threadIdx.x + n] = 0;
}
void run(float *data, int n) {
    stage<1><<<n, 256>>>(data, n);
    stage<42><<<n, 256>>>(data, n);
}
";

fn open(project: &Project, text: &str, targets: &[&str]) -> Client {
    let mut client =
        Client::start_with(project, json!({}), json!({ "compile": "never", "targets": targets }));
    client.open("a.cu", text);
    client
}

/// The table rows that start with `label`, without their padding.
fn row(hover: &str, label: &str) -> String {
    let rows = hover.lines().filter(|line| line.starts_with(&format!("| {label}")));
    rows.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_kernels_hover_has_every_instance_and_a_launchs_has_its_own() {
    let project = Project::new();
    let mut client = open(&project, TILES, &["sm_80"]);
    let hover = client.hover("a.cu", TILES, "stage(");
    assert_contains(&row(&hover, "`stage<1>`"), &["100% (64 of 64 warps)", "1 KB"]);
    assert_contains(
        &row(&hover, "`stage<42>`"),
        &["38% (24 of 64 warps) | shared memory | ~", "42 KB"],
    );
    assert_contains(
        &hover,
        &[
            "Block size",
            "saving 2 KB of shared memory gives 50% (at most 40 KB of shared memory)",
            "estimated",
        ],
    );

    let hover = client.hover("a.cu", TILES, "stage<42>");
    assert_contains(
        &hover,
        &["`stage<42>`", "| 38% (24 of", "256 threads, from the launch at line 11"],
    );
    assert!(!hover.contains("stage<1>"), "{hover}");
}

#[test]
fn targets_are_set_side_by_side() {
    let project = Project::new();
    let mut client = open(&project, TILES, &["sm_90", "gfx942"]);
    let hover = client.hover("a.cu", TILES, "stage<42>");
    assert_contains(&row(&hover, "`sm_90`"), &["40 of 64 warps", "shared memory"]);
    assert_contains(&row(&hover, "`gfx942`"), &["4 of 32 wavefronts", "LDS"]);

    let hover = client.hover("a.cu", TILES, "threadIdx.x % 64");
    assert_contains(&row(&hover, "`stage<1>` `sm_90`"), &["uniform"]);
    assert_contains(&row(&hover, "`stage<1>` `gfx942`"), &["splits in 100%"]);
}

#[test]
fn an_access_shows_its_cost_its_stride_and_its_lanes() {
    let project = Project::new();
    let hover = open(&project, TILES, &[]).hover("a.cu", TILES, "data[threadIdx.x * n]");
    assert_contains(
        &hover,
        &["Global load from `data`", "32 sectors instead of 4", "`n` elements", "values for `n`"],
    );
    let hover = open(&project, FLIP, &[]).hover("a.cu", FLIP, COLUMN_READ);
    assert_contains(&hover, &["32 passes instead of 1", "bank   0  0  0  0", "32 different words"]);
}

#[test]
fn a_branch_shows_its_lanes_and_any_line_its_registers() {
    let project = Project::new();
    let mut client = open(&project, TILES, &[]);
    let hover = client.hover("a.cu", TILES, "threadIdx.x % 2");
    assert_contains(&hover, &[&format!("true   {} 16", "·█".repeat(16))]);
    assert_contains(&client.hover("a.cu", TILES, "__syncthreads"), &["live on this line"]);
    assert_eq!(client.hover("a.cu", TILES, "void run"), "");
}

#[test]
fn source_text_stays_text_in_hovers() {
    let text = "template <class T, int N> struct box { T item; };\n\
        template <class T> __global__ void __under__(T *__a__, int __n__) { \
        __a__[threadIdx.x * __n__].item = 0; }\n\
        void run(box<int, 1> *a, int n) { __under__<<<1, 32>>>(a, n); }\n";
    let project = Project::new();
    let mut client = open(&project, text, &[]);
    for (needle, name) in [("__under__", "box<int"), ("__a__[", "__n__")] {
        let hover = client.hover("a.cu", text, needle);
        let outside_code: String = hover.split('`').step_by(2).collect();
        assert!(
            hover.contains(name) && !outside_code.replace("sm_", "").contains(['<', '_']),
            "{hover}"
        );
    }
}

#[test]
fn hints_show_costs_above_ideal_unless_all_are_asked_for() {
    let project = Project::new();
    let mut client = open(&project, FLIP, &[]);
    assert_eq!(client.hints("a.cu"), ["5: 32 passes, ideal 1"]);
    let mut set = |hints: &str| {
        client.notify(
            "workspace/didChangeConfiguration",
            json!({ "settings": { "gpulint": { "inlayHints": hints } } }),
        );
        client.hints("a.cu")
    };
    assert_eq!(set("all"), ["3: 1 pass", "3: 4 sectors", "5: 4 sectors", "5: 32 passes, ideal 1"]);
    assert_eq!(set("off"), [""; 0]);
}

#[test]
fn a_lens_sums_up_the_instances_and_opens_their_page() {
    let project = Project::new();
    let mut client = open(&project, TILES, &["sm_80"]);
    let lenses = client.ask("codeLens", "a.cu", json!({}));
    let [lens] = lenses.as_array().unwrap().as_slice() else { panic!("{lenses}") };
    assert_eq!(lens["range"]["start"]["line"], 0);
    assert_contains(
        lens["command"]["title"].as_str().unwrap(),
        &["38%–100% occupancy", "42 KB shared", "2 instances"],
    );
    let page = client.request("workspace/executeCommand", lens["command"].clone());
    assert_contains(page.as_str().unwrap(), &["`stage<1>`", "`stage<42>`"]);
}

#[test]
fn a_lens_compares_a_kernel_of_unknown_size_only_on_the_same_problem() {
    let project = Project::new().with_file("a.cu", FLIP);
    let mut client = open(&project, FLIP, &["h100"]);
    let mut lens_of = |text: &str| {
        client.edit("a.cu", &Value::Null, text);
        client.ask("codeLens", "a.cu", json!({}))[0]["command"]["title"].to_string()
    };
    assert_contains(&lens_of(&FLIP.replace("[32][32]", "[32][33]")), &["x faster than saved"]);
    for other in [FLIP.replace("float", "double"), FLIP.to_owned()] {
        let lens = lens_of(&other);
        assert!(lens.contains("bound by") && !lens.contains("saved"), "{lens}");
    }
}

#[test]
fn a_lens_opens_the_page_of_its_own_target() {
    let project = Project::new();
    let mut client = open(&project, FLIP, &["sm_90", "gfx942"]);
    let lenses = client.ask("codeLens", "a.cu", json!({}));
    let page = client.request("workspace/executeCommand", lenses[1]["command"].clone()).to_string();
    assert!(page.contains("gfx942") && !page.contains("sm_90"), "{page}");
}

#[test]
fn the_outline_has_device_code_and_launches() {
    let text = format!(
        "__constant__ float gain[4];\n__device__ int *helper(int i) {{ return 0; }}\n{FLIP}"
    );
    let nesting = json!({ "hierarchicalDocumentSymbolSupport": true });
    let capabilities = json!({ "textDocument": { "documentSymbol": nesting } });
    let project = Project::new();
    let mut client = Client::start_with(&project, capabilities, json!({ "compile": "never" }));
    client.open_only("a.cu", &text);
    let outline = client.ask("documentSymbol", "a.cu", json!({}));
    let describe = |symbol: &Value| {
        format!("{}: {}", symbol["name"].as_str().unwrap(), symbol["detail"].as_str().unwrap())
    };
    assert_eq!(
        outline.as_array().unwrap().iter().map(describe).collect::<Vec<_>>(),
        [
            "gain: constant memory",
            "helper: device function",
            "flip: kernel",
            "flip: <<<tiles, dim3(32, 32)>>>"
        ],
    );
    assert_eq!(describe(&outline[2]["children"][0]), "tile: shared memory");
    assert_eq!(outline[2]["selectionRange"], range_of(&text, "flip"));
}

#[test]
fn the_padding_and_the_suppression_each_end_the_finding() {
    let project = Project::new();
    for (index, title) in [(0, "`tile`"), (1, "bank-conflict")] {
        let mut client = open(&project, FLIP, &[]);
        let params =
            json!({ "range": range_of(FLIP, "data[at] = "), "context": { "diagnostics": [] } });
        let actions = client.ask("codeAction", "a.cu", params);
        let action =
            if index == 0 { &actions[0] } else { actions.as_array().unwrap().last().unwrap() };
        assert_contains(action["title"].as_str().unwrap(), &[title]);
        assert_eq!(action["isPreferred"], index == 0);
        for edit in action["edit"]["changes"][client.uri("a.cu")].as_array().unwrap().iter().rev() {
            client.edit("a.cu", &edit["range"], edit["newText"].as_str().unwrap());
        }
        assert_eq!(client.diagnostics("a.cu"), [] as [Value; 0]);
    }
}

#[test]
fn the_panel_gets_charts_that_pass_through_the_kernels_own_point() {
    let project = Project::new();
    let mut client = open(&project, TILES, &["sm_80"]);
    let kernels = client.request("gpulint/kernels", json!({ "uri": client.uri("a.cu") }));
    let kernel = kernels.as_array().unwrap().iter().find(|it| it["name"] == "stage<42>").unwrap();
    for (chart, point) in [(0, json!([256.0, 0.375])), (2, json!([42.0, 0.375]))] {
        assert_eq!(kernel["charts"][chart]["current"], point);
        assert!(kernel["charts"][chart]["points"].as_array().unwrap().contains(&point));
    }
    let strided =
        kernel["accesses"].as_array().unwrap().iter().find(|it| it["ratio"] == 8.0).unwrap();
    assert_eq!(
        strided["laneMap"]["slots"][31],
        json!({ "label": "31", "fill": 0.125, "wasteful": true })
    );
}
