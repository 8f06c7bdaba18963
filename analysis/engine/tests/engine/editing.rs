//! Buffers, changes on disk, and cancellation.

use std::sync::mpsc::channel;

use gpulint_engine::{Cancelled, Detail};

use crate::harness::{CONFLICT, Project, STRIDED, places, shapes};

#[test]
fn a_buffer_stands_in_for_its_file_until_it_is_closed() {
    let mut project = Project::new("", &[("k.cuh", STRIDED), ("main.cu", "#include \"k.cuh\"")]);
    assert_eq!(places(&project.open("main.cu")), ["k.cuh:2 uncoalesced-access"]);
    project.engine.set_buffer(&project.path("k.cuh"), format!("\n\n{CONFLICT}").into());
    assert_eq!(places(&project.open("main.cu")), ["k.cuh:7 bank-conflict"]);
    project.engine.close_buffer(&project.path("k.cuh"));
    assert_eq!(places(&project.open("main.cu")), ["k.cuh:2 uncoalesced-access"]);
}

#[test]
fn refreshing_notices_new_headers_launches_and_settings() {
    let source = format!("#include \"step.h\"\n{}", STRIDED.replace("16", "STEP"));
    let mut project = Project::new("", &[("k.cu", &source)]);
    assert_eq!(project.open("k.cu").findings, []);
    assert!(project.engine.refresh().is_empty());

    project.write("far/away/step.h", "#define STEP 8");
    assert!(!project.engine.refresh().is_empty());
    assert_eq!(places(&project.open("k.cu")), ["k.cu:3 uncoalesced-access"]);

    project.write(
        "main.cu",
        "__global__ void spread(float*);\nvoid run(float* p) { spread<<<9, 96>>>(p); }",
    );
    project.engine.file_changed(&project.path("main.cu"));
    assert_eq!(shapes(&project.open("k.cu")), ["spread [96, 1, 1] launch"]);

    project.write("gpulint.toml", "ignore = ['all']");
    assert!(!project.engine.refresh().is_empty());
    assert_eq!(project.open("k.cu").findings, []);
}

#[test]
fn a_change_reaches_only_the_files_that_rest_on_it() {
    let launch = |kernel| format!("void run(float* p) {{ {kernel}<<<9, 96>>>(p); }}");
    let files = [
        ("k.cu", &*format!("#include \"k.h\"\n{STRIDED}")),
        ("k.h", ""),
        ("main.cu", &launch("other")),
    ];
    let mut project = Project::new("", &files);
    let input = project.open("k.cu").inputs.remove(0);
    let [header, main, new] = ["k.h", "main.cu", "new.h"].map(|name| project.path(name));
    assert!(!project.engine.set_buffer(&header, "".into()).reaches(&input));
    assert!(project.engine.set_buffer(&header, "int n;".into()).reaches(&input));
    assert!(project.engine.close_buffer(&header).reaches(&input));
    assert!(!project.engine.set_buffer(&main, launch("third").into()).reaches(&input));
    assert!(project.engine.set_buffer(&new, "".into()).reaches(&input));
    for (text, is_reached) in
        [(launch("third"), false), (launch("spread"), true), ("#include \"k.cu\"".into(), true)]
    {
        project.write("main.cu", &text);
        assert_eq!(project.engine.file_changed(&main).reaches(&input), is_reached, "{text}");
    }
}

#[test]
fn buffers_and_options_outlast_forgotten_results() {
    let mut project = Project::new("arch=sm_75", &[("k.cu", STRIDED)]);
    project.engine.set_buffer(&project.path("k.cu"), CONFLICT.into());
    let before = project.open("k.cu");
    project.engine.forget_results();
    assert_eq!(places(&before), ["k.cu:5 bank-conflict"]);
    assert!(project.open("k.cu") == before);
}

#[test]
fn broken_settings_leave_the_editor_its_findings() {
    let outcome = Project::new("", &[("k.cu", STRIDED), ("gpulint.toml", "[rul")]).open("k.cu");
    assert_eq!((outcome.findings.len(), outcome.errors.len()), (1, 1));
}

#[test]
fn a_change_cancels_a_request_that_is_running() {
    let mut project = Project::new("", &[("a.cu", STRIDED), ("b.cu", CONFLICT)]);
    let (snapshot, inputs) =
        (project.engine.snapshot(), ["a.cu", "b.cu"].map(|name| project.path(name).into()));
    let (started, has_started) = channel();
    let worker = std::thread::spawn(move || {
        let check = || snapshot.check(&inputs, Detail::Findings, &|_| started.send(()).unwrap());
        std::iter::repeat_with(check).find_map(Result::err)
    });
    has_started.recv().unwrap();
    project.engine.set_buffer(&project.path("a.cu"), "".into());
    assert_eq!(worker.join().unwrap(), Some(Cancelled));
    assert_eq!(places(&project.check("")), ["b.cu:5 bank-conflict"]);
}

/// Each edit changes what a kernel does by a route that does not lead through the kernel's own text.
#[test]
fn an_edited_buffer_gives_what_a_cold_run_gives() {
    let mut text = "\
#define LANE threadIdx.x
constexpr int step() { return 2; }
__device__ auto element() { return char(); }
__device__ int position(int scale = 1) { return LANE * scale; }
struct Guard { __device__ Guard(float* data); };
__device__ Guard::Guard(float* data) {}
template <int N> __global__ void stepped(float* data) { data[LANE * N] = 0; }
template <class T> __global__ void typed(T* data) { data[threadIdx.x].first = 0; }
__global__ void deduced(decltype(element())* data) { data[threadIdx.x * 4] = 0; }
__global__ void called(float* data) { data[position()] = 0; }
__global__ void guarded(float* data) { Guard guard(data); }
void run(float* data) { stepped<step()><<<64, 128>>>(data); called<<<64, 128>>>(data); }
"
    .to_owned();
    let local = "struct Row { float first, rest[3]; }; typed<<<9, 64>>>((Row*)data); called<<<";
    let edits = [
        ("return 2;", "return 16;"),
        ("char()", "double()"),
        ("LANE * scale", "LANE * scale * 8"),
        ("scale = 1", "scale = 4"),
        ("data) {}", "data) { data[LANE * 32] = 1; }"),
        ("#define", "\n\n#define"),
        ("data[LANE * N]", "data[threadIdx.x * N]"),
        ("template <int N>", "  template <int N>"),
        ("<<<64, 128>>>(data); }", "<<<64, 48>>>(data); }"),
        ("called<<<", local),
        ("rest[3]", "rest[15]"),
    ];
    let results = |project: &mut Project, text: &str| {
        let path = std::path::Path::new("/untitled/k.cu");
        project.engine.set_buffer(path, text.into());
        let outcome = project.engine.snapshot().check_open_file(path, Detail::Reports).unwrap();
        format!("{:#?}", (outcome.findings, outcome.kernels))
    };
    let mut warm = Project::new("", &[]);
    let mut before = results(&mut warm, &text);
    for (old, new) in edits {
        text = text.replace(old, new);
        let after = results(&mut warm, &text);
        assert!(after != before, "`{new}` changes nothing");
        assert!(after == results(&mut Project::new("", &[]), &text), "stale after `{new}`");
        before = after;
    }
}
