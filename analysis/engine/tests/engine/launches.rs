//! Which instances are analysed, and under which block.

use crate::harness::{CONFLICT, Project, STRIDED, places, shapes};

fn shapes_of(options: &str, source: &str) -> Vec<String> {
    shapes(&Project::new(options, &[("k.cu", source)]).check("k.cu"))
}

#[test]
fn a_launch_wins_over_a_comment_which_wins_over_a_flag_and_then_launch_bounds() {
    let bounded = STRIDED.replace("void", "void __launch_bounds__(128)");
    let annotated = format!("// gpulint: block=64\n{bounded}");
    let launched = format!("{annotated}void run(float* data) {{ spread<<<9, 96>>>(data); }}\n");
    assert_eq!(shapes_of("block=32", &launched), ["spread [96, 1, 1] launch"]);
    assert_eq!(shapes_of("block=32", &annotated), ["spread [64, 1, 1] annotation"]);
    assert_eq!(shapes_of("block=32", &bounded), ["spread [32, 1, 1] annotation"]);
    assert_eq!(shapes_of("", &bounded), ["spread [128, 1, 1] launch-bounds"]);
    assert!(shapes_of("", STRIDED)[0].ends_with(" assumed"));
}

#[test]
fn there_is_one_report_for_each_instance_shape_and_target() {
    let source = "
        template <int N> __global__ void fill(float* data, int n) { data[threadIdx.x * N + n] = 0; }
        void run(float* data) {
            fill<1><<<1, 64>>>(data, 0);
            fill<1><<<2, 64>>>(data, 32);
            fill<1><<<2, 128>>>(data, 0);
            fill<8><<<2, 64>>>(data, 0);
        }";
    let outcome = Project::new("arch=sm_80+sm_90", &[("k.cu", source)]).check("k.cu");
    let mut found = shapes(&outcome);
    assert_eq!(found.len(), 6);
    found.truncate(3);
    assert_eq!(
        found,
        ["fill<1> [64, 1, 1] launch", "fill<1> [128, 1, 1] launch", "fill<8> [64, 1, 1] launch"]
    );
    assert_eq!(outcome.kernels[0].launches.len(), 2);
    assert_eq!((outcome.coverage.kernels, outcome.coverage.launched), (1, 1));
}

#[test]
fn the_instances_of_a_template_give_one_finding_with_the_worst_figures() {
    let source = "
        template <int N> __global__ void fill(float* data) { data[threadIdx.x * N] = 0; }
        void run(float* a) {
            fill<1><<<9, 64>>>(a);
            fill<2><<<9, 64>>>(a);
            fill<8><<<9, 64>>>(a);
        }";
    let outcome = Project::new("", &[("k.cu", source)]).check("k.cu");
    let [finding] = outcome.findings.as_slice() else { panic!("{:?}", outcome.findings) };
    assert!(finding.message.contains("32 sectors instead of 4"), "{}", finding.message);
    assert!(
        finding.notes.contains(&"in `fill<8>`; also in `fill<2>`".to_owned()),
        "{:?}",
        finding.notes
    );
}

#[test]
fn instances_are_sampled_only_beyond_the_budget() {
    let dispatch = |cases: usize| {
        let cases: String =
            (0..cases).map(|n| format!("case {n}: k<{n}><<<9, 64>>>(p); break;\n")).collect();
        format!(
            "template <int N> __global__ void k(int* p) {{ *p = N; }}\n\
             void run(int* p, int n) {{ switch (n) {{ {cases} }} }}"
        )
    };
    let within = Project::new("", &[("k.cu", &dispatch(64))]).check("k.cu");
    assert_eq!((within.kernels.len(), within.coverage.instances_left_out), (64, 0));
    let beyond =
        Project::new("", &[("k.cu", &dispatch(20)), ("gpulint.toml", "max-instances = 8")])
            .check("k.cu");
    assert_eq!((beyond.kernels.len(), beyond.coverage.instances_left_out), (8, 12));
}

#[test]
fn a_sampled_template_is_run_in_every_shape() {
    let source = "
        template <int N> __global__ void __launch_bounds__(128) k(int* p) { *p = N; }
        void run(int* p, bool is_small) {
            k<1><<<9, is_small ? 64 : 128>>>(p);
            k<1><<<9, 32>>>(p);
            k<2><<<9, 128>>>(p);
        }";
    let blocks = |settings| {
        let outcome =
            Project::new("", &[("k.cu", source), ("gpulint.toml", settings)]).check("k.cu");
        let mut blocks: Vec<_> = outcome.kernels.iter().map(|kernel| kernel.block[0]).collect();
        blocks.sort_unstable();
        blocks
    };
    assert_eq!(blocks("max-instances = 2"), [32, 64, 128, 128]);
    assert_eq!(blocks("max-instances = 1"), [32, 64, 128]);
}

#[test]
fn files_that_only_instantiate_are_sampled_so_that_each_value_occurs() {
    let header = "
        template <int A, int B> __global__ void k(float* p) { p[threadIdx.x * A + B] = 0; }
        template <int A, int B> void run(float* p) { k<A, B><<<9, 64>>>(p); }";
    let check = |settings: &str| {
        let project = Project::new("", &[("k.cuh", header), ("gpulint.toml", settings)]);
        for (a, b) in [1, 2, 16].into_iter().flat_map(|a| [0, 32, 64].map(|b| (a, b))) {
            let text = format!("#include \"k.cuh\"\ntemplate void run<{a}, {b}>(float*);");
            project.write(&format!("run-{a}-{b}.cu"), &text);
        }
        let own = "void more(float* p) { cudaDeviceSynchronize(); run<1, 0>(p); run<4, 0>(p); }";
        project.write("with-code.cu", format!("#include \"k.cuh\"\n{own}"));
        let outcome = project.check("");
        assert_eq!(outcome.inputs.len(), 11);
        assert_eq!(places(&outcome), ["k.cuh:2 uncoalesced-access"]);
        (outcome.kernels.len(), outcome.coverage.instances_left_out)
    };
    assert_eq!(check("max-instances = 10"), (10, 0));
    assert_eq!(check("max-instances = 8"), (7, 3));
}

#[test]
fn messages_use_the_words_of_the_target() {
    let outcome = Project::new("arch=", &[("k.hip", CONFLICT)]).check("k.hip");
    assert_eq!(outcome.targets, ["gfx942".parse().unwrap()]);
    assert_eq!(places(&outcome), ["k.hip:5 bank-conflict"]);
    let notes = outcome.findings[0].notes.join("\n");
    assert!(notes.contains("LDS") && notes.contains("workgroups"), "{notes}");
}

#[test]
fn a_launch_that_fits_another_gpu_fails_only_on_a_target_that_was_named() {
    let source = "
        __global__ void tile(float* data) { *data = 0; }
        void run(float* data) {
            cudaFuncSetAttribute(tile, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 << 10);
            tile<<<9, 64, 200 << 10>>>(data);
        }";
    let found = |options| places(&Project::new(options, &[("k.cu", source)]).check("k.cu"));
    assert_eq!(found("arch=sm_80"), ["k.cu:5 invalid-launch"]);
    assert_eq!(found("arch="), [""; 0]);
}
