//! The HTML report, as Chromium shows it. `tests/browser/report.py` holds the assertions.

use crate::harness::{Project, Run, repository, tool};
use crate::kernels::{CONFLICT, STRIDED};
use crate::libraries::cutlass;

/// Of six instances that one line launches, the fourth has a conflict in a helper and the last a race.
const INSTANCES: &str = "\
__device__ float pick(const float *tile, int step) { return tile[threadIdx.x * step]; }
template <int STEP, bool WAITS> __global__ void spread(const float *in, float *out) {
    __shared__ float tile[256 * STEP];
    int at = blockIdx.x * 256 + threadIdx.x;
    for (int i = threadIdx.x; i < 256 * STEP; i += 256) tile[i] = in[i];
    if (WAITS) __syncthreads();
    out[at] = pick(tile, STEP);
}
template <int STEP, bool WAITS = true> void run(const float *in, float *out) {
    spread<STEP, WAITS><<<4096, 256>>>(in, out);
}
void run_all(const float *in, float *out) {
    run<1>(in, out); run<3>(in, out); run<5>(in, out);
    run<32>(in, out); run<7>(in, out); run<9, false>(in, out);
}
";

/// Writes a report for the H100, and has the script's `checks` look at it.
fn open(project: &Project, options: &str, checks: &str) {
    project.run(&format!("report --format html --arch h100 -o report.html {options}")).ending(0);
    let mut python = project.command(tool("venv/bin/python"));
    python.arg(repository("tests/browser/report.py")).arg("report.html").args(checks.split(' '));
    Run::of(&mut python).ending(0);
}

#[test]
#[ignore = "needs the installed tools"]
fn the_corpus_opens_with_what_to_fix_first() {
    let project = Project::new().with_corpus("programs");
    project.write("check.json", project.run("check --arch h100 --format json").stdout);
    open(&project, "", "priorities worst-on-top links time keyboard contrast phone");
}

#[test]
#[ignore = "needs the installed tools"]
fn rows_and_findings_lead_to_their_own_instance() {
    let project = Project::new().with_file("spread.cu", INSTANCES).with_file("gather.cu", STRIDED);
    open(&project, "", "errors-first rows-open-instances finding-in-helper links");
    open(&project, "--kernel gather", "one-kernel");
    open(&project, "--arch gfx942 gather.cu", "shared-finding");
}

#[test]
#[ignore = "needs the installed tools"]
fn two_targets_have_figures_and_lane_maps_and_markup_stays_text() {
    let markup = "/* </code><img id=injected src=x><script>document.title = 'ran'</script> */";
    let source = CONFLICT.replace("[threadIdx.y];", &format!("[threadIdx.y]; {markup}"));
    let project = Project::new().with_file("<b id=injected>.cu", source);
    open(&project, "--arch gfx942", "markup targets lane-maps links phone");
}

#[test]
#[ignore = "needs the installed tools"]
fn a_pipeline_shows_its_roles_and_barriers() {
    open(
        &Project::new().with_corpus("async/programs"),
        "",
        "pipeline helper-called-twice contrast phone",
    );
}

#[test]
#[ignore = "needs the installed tools"]
fn a_cute_kernel_is_not_drowned_in_template_text() {
    let source = tool("cutlass/cutlass_library/source");
    let example = std::fs::read(source.join("examples/cute/tutorial/sgemm_2.cu")).unwrap();
    let utilities = source.join("tools/util/include");
    let options = format!("{} -I {}", cutlass(), utilities.display());
    open(&Project::new().with_file("sgemm_2.cu", example), &options, "cute links phone");
}

#[test]
#[ignore = "needs the installed tools"]
fn a_compiled_kernel_has_its_machine_code() {
    let project = Project::new().with_toolkit("cuda13").with_corpus("programs");
    open(&project, "--compile always transpose.cu", "machine-code links");
}
