//! A kernel is whole only if nothing that could hide a finding was left out, and as little as possible is.

use gpulint_engine::{KernelReport, Outcome};
use gpulint_rules::Severity;

use crate::harness::Project;

fn check(source: &str) -> Outcome {
    Project::new("", &[("k.cu", source)]).check("k.cu")
}

fn gaps(outcome: &Outcome) -> String {
    let gaps = outcome.kernels.iter().flat_map(|kernel| &kernel.incomplete);
    gaps.map(|gap| &*gap.reason).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn assert_gap(source: &str, reason: &str) {
    let outcome = check(source);
    assert!(gaps(&outcome).contains(reason), "{}", gaps(&outcome));
    assert_eq!((outcome.coverage.whole, outcome.coverage.kernels), (0, 1));
}

/// The cost of one request on the line that ends in `// here`, in a kernel that must be whole.
#[track_caller]
fn cost_here(source: &str) -> Option<f64> {
    let outcome = check(source);
    assert_eq!(gaps(&outcome), "");
    let line = source.lines().position(|line| line.ends_with("// here")).unwrap() as u32 + 1;
    let [KernelReport { accesses, .. }] = &outcome.kernels[..] else { panic!("not one kernel") };
    let access = accesses.iter().find(|access| access.span.start.line == line).unwrap();
    access.cost.ok().map(|mean| mean.cost)
}

#[test]
fn synchronisation_that_data_decides_is_a_gap() {
    let source = r#"
        __global__ void k(int* p) {
            if (p[threadIdx.x / 32]) asm volatile("barrier.sync 3, 96;" ::: "memory");
            p[threadIdx.x] = 1;
        }"#;
    assert_gap(source, "data decides whether threads synchronise");
}

#[test]
fn a_wait_on_a_flag_between_a_store_and_a_load_is_a_gap() {
    let source = "
        __global__ void k(volatile int* flag, int* p) {
            __shared__ int box[64];
            box[threadIdx.x] = p[threadIdx.x];
            while (*flag == 0) {}
            p[threadIdx.x] = box[63 - threadIdx.x];
        }
        void run(int* p) { k<<<1, 64>>>(p, p); }";
    assert_gap(source, "wait on a flag");
    assert_eq!(gaps(&check(&source.replace("{}", "{} __syncthreads();"))), "");
}

#[test]
fn the_remainder_of_a_vectorised_loop_is_reached() {
    let source = "
        __global__ void k(float* p, int n) {
            for (int i = threadIdx.x; i < n / 64; i += 64) ((float4*)p)[i] = {};
            for (int i = n / 64 * 64 + threadIdx.x; i < n; i += 64)
                p[8 * (i - n / 64 * 64)] = 0; // here
        }
        void run(float* p, int n) { k<<<1, 32>>>(p, n); }";
    assert_eq!(cost_here(source), Some(32.0));
}

#[test]
fn a_cost_does_not_rest_on_a_number_that_was_chosen_to_reach_it() {
    let source = "
        __global__ void k(float* p, int pitch) {
            if (pitch < 4 - (int)threadIdx.x / 32)
                p[threadIdx.x * pitch] = 0; // here
        }
        void run(float* p, int pitch) { k<<<1, 64>>>(p, pitch); }";
    assert_eq!(cost_here(source), None);
}

#[test]
fn code_that_no_values_were_found_for_is_a_gap() {
    let source = "
        __global__ void k(float* p, unsigned key) {
            if ((key + threadIdx.x) * 2654435761u % 1000003 == 77) p[threadIdx.x] = 0;
        }
        void run(float* p, unsigned key) { k<<<1, 32>>>(p, key); }";
    assert_gap(source, "no run reached");
}

#[test]
fn code_that_the_launch_rules_out_is_no_gap() {
    let source = "
        __global__ void k(float* p, int mode) {
            if (mode == 2 || threadIdx.x > 64 || blockIdx.x > 7)
                p[threadIdx.x] = 0; // here
        }
        void run(float* p) { k<<<8, 32>>>(p, 1); }";
    assert_eq!(cost_here(source), None);
}

#[test]
fn code_in_trips_that_were_skipped_is_a_gap() {
    let source = "
        __global__ void k(float* p) {
            for (int trip = 0; trip < 9000; ++trip)
                if (trip / 1000 == 4) p[threadIdx.x * 32] = trip;
        }
        void run(float* p) { k<<<8, 32>>>(p); }";
    assert_gap(source, "no run reached");
}

#[test]
fn stand_ins_agree_with_the_conditions_of_the_host() {
    let source = "
        __global__ void k(float* p, int count) {
            if (threadIdx.x < count)
                p[threadIdx.x * 8] = 0; // here
        }
        void run(float* p, int count) {
            if (count > 13 || count % 4 != 0) return;
            k<<<1, 32>>>(p, count);
        }";
    assert_eq!(cost_here(source), Some(12.0));
}

#[test]
fn a_block_beyond_a_small_stand_in_loses_no_cost() {
    let source = "
        __global__ void k(float* p, int n, int pitch) {
            int row = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
            if (row < n)
                p[row * pitch] = 0; // here
        }
        void run(float* p, int n, int pitch, dim3 grid) { k<<<grid, 1024>>>(p, n, pitch); }";
    assert_eq!(cost_here(source), Some(32.0));
}

#[test]
fn other_code_changes_no_cost_in_a_loop() {
    let source = |padding: usize| {
        format!(
            "__global__ void k(int* p) {{
                int x = p[0]; {}
                for (int t = 0; t < 24; ++t)
                    p[threadIdx.x << (t & 8 ? 3 : 0)] = x; // here
            }}
            void run(int* p) {{ k<<<1, 32>>>(p); }}",
            "x = x * 3 + 1;".repeat(padding)
        )
    };
    let mean = (16.0 * 4.0 + 8.0 * 32.0) / 24.0;
    assert_eq!([0, 6000].map(|padding| cost_here(&source(padding))), [Some(mean); 2]);
}

#[test]
fn launches_past_the_limit_are_a_gap() {
    let launches: String = (1..=70).map(|value| format!("k<<<1, 32>>>(p, {value});")).collect();
    let source =
        format!("__global__ void k(int* p, int x) {{ *p = x; }} void run(int* p) {{ {launches} }}");
    assert_gap(&source, "distinct launches");
}

#[test]
fn host_code_that_is_cut_short_is_a_gap_for_its_kernels_alone() {
    let source = "
        __global__ void deep(int* p, int level) { *p = level; }
        __global__ void shallow(int* p) { *p = 0; }
        static void descend(int* p, int level) {
            deep<<<1, 32>>>(p, level);
            if (level < 40) descend(p, level + 1);
        }
        int main() { descend(0, 0); shallow<<<1, 32>>>(0); }";
    let outcome = check(source);
    assert!(gaps(&outcome).contains("host code"), "{}", gaps(&outcome));
    assert_eq!((outcome.coverage.whole, outcome.coverage.kernels), (1, 2));
}

#[test]
fn a_finding_on_guessed_template_arguments_is_a_hint() {
    let kernel = "
        template <int Columns> __global__ void k(float* p) {
            __shared__ float tile[32][32 * Columns];
            tile[threadIdx.x % 32][0] = p[threadIdx.x];
            __syncthreads();
            p[threadIdx.x] = tile[0][threadIdx.x % 32];
        }";
    let severity = |source: &str| {
        let outcome = check(source);
        outcome.findings.iter().find(|it| it.rule == "bank-conflict").map(|it| it.severity)
    };
    assert_eq!(severity(kernel), Some(Severity::Hint));
    let launched = format!("{kernel} void run(float* p) {{ k<2><<<1 << 16, 1024>>>(p); }}");
    assert_eq!(severity(&launched), Some(Severity::Warning));
}

#[test]
fn a_butterfly_reads_from_an_earlier_segment_and_not_from_a_later_one() {
    let source = "
        __global__ void k(float* p) {
            int from = __shfl_xor_sync(~0u, (int)threadIdx.x, 8, 8);
            p[from * 8] = 0; // here
        }
        void run(float* p) { k<<<1, 32>>>(p); }";
    assert_eq!(cost_here(source), Some(16.0));
}

#[test]
fn a_copy_of_no_bytes_reads_nothing() {
    let source = "
        __global__ void k(float* p) {
            __shared__ float box[32];
            size_t zeros = threadIdx.x < 5 ? 0 : 4;
            __pipeline_memcpy_async(box + threadIdx.x, p + threadIdx.x * 8, 4, zeros); // here
        }
        void run(float* p) { k<<<1, 32>>>(p); }";
    assert_eq!(cost_here(source), Some(5.0));
}
