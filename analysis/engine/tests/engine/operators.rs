//! PyTorch operators whose checks and launches are in different files.

use crate::harness::{Project, places};

const RULES: &str = "select=missing-device-guard+unchecked-contiguity+default-stream-launch";

const KERNEL: &str = "__global__ void step(float* x) { x[threadIdx.x] += 1; }\n";

fn findings(launcher: &str, caller: &str) -> usize {
    let launcher = format!("{KERNEL}{launcher}");
    places(&Project::new(RULES, &[("k.cu", &launcher), ("bindings.cpp", caller)]).check("k.cu"))
        .len()
}

#[test]
fn the_checks_of_a_caller_in_another_file_count() {
    let launcher = "void launch(const at::Tensor& x) {
        step<<<1, 256, 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>());
    }";
    let with = |body: &str| {
        findings(
            launcher,
            &format!("void launch(const at::Tensor& x);\nvoid run(at::Tensor x) {{ {body} }}"),
        )
    };
    assert_eq!(with("launch(x);"), 2);
    assert_eq!(with("TORCH_CHECK(x.is_contiguous()); launch(x);"), 1);
    assert_eq!(with("at::DeviceGuard guard(x.device()); launch(x);"), 1);
    assert_eq!(with("at::DeviceGuard guard(x.device()); launch(x.contiguous());"), 0);
}

#[test]
fn a_launcher_of_pointers_needs_the_current_stream_only_if_an_operator_calls_it() {
    let launcher = "void launch(float* x, int n) { step<<<n, 256>>>(x); }";
    let with =
        |caller: &str| findings(launcher, &format!("void launch(float* x, int n);\n{caller}"));
    assert_eq!(with("void run(at::Tensor x) { launch(x.data_ptr<float>(), x.size(0)); }"), 1);
    assert_eq!(with("void run(float* x) { launch(x, 4); }"), 0);
}

#[test]
fn a_null_pointer_from_another_file_is_null() {
    let launcher = format!(
        "{KERNEL}void launch(float* x, const int* rows, int n) {{ if (!rows) step<<<1, n>>>(x); }}"
    );
    let caller = "void launch(float* x, const int* rows, int n);\nvoid run(float* x) { launch(x, nullptr, 2048); }";
    let project =
        Project::new("select=invalid-launch", &[("k.cu", &launcher), ("main.cpp", caller)]);
    assert_eq!(places(&project.check("k.cu")).len(), 1);
}
