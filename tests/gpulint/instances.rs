//! Compiled and measured evidence joins only the instance that it is of.

use serde_json::Value;

use crate::harness::{Project, field};

/// Each launch has a block of its own size. That of an instance which nvcc compiles is under 512.
const LAUNCHES: &str = "\
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <type_traits>
namespace rows { struct Layout { static constexpr int stride = 1; }; }
namespace columns { struct Layout { static constexpr int stride = 32; }; }
namespace { struct Hidden { static constexpr int stride = 2; }; }
namespace lib { inline namespace v2 { template <int A, int B> struct Shape { static constexpr int stride = A; }; } }
enum class Mode { Dense = 1, Sparse = 8 };
template <Mode M, bool B = true, class... T> struct Choice { static constexpr int stride = int(M); };
template <class T> struct Of { static constexpr int stride = sizeof(T); };

template <class L> __global__ void put(float* out) { out[threadIdx.x * L::stride] = 1; }
template <class F> __global__ void each(float* out, F index) { out[index(threadIdx.x)] = 1; }

template <class T> void never_instantiated(T* out) {
    put<columns::Layout><<<1, 512>>>(out);
    put<lib::Shape<32, 4>><<<1, 544>>>(out);
    put<Choice<Mode::Dense>><<<1, 576>>>(out);
}
void run(float* out) {
    put<rows::Layout><<<1, 32>>>(out);
    put<Hidden><<<1, 64>>>(out);
    put<lib::Shape<4, 32>><<<1, 96>>>(out);
    put<Choice<Mode::Sparse>><<<1, 128>>>(out);
    put<Of<const half*>><<<1, 160>>>(out);
    put<Of<__nv_bfloat16>><<<1, 192>>>(out);
    put<Of<float4>><<<1, 224>>>(out);
    put<Of<size_t>><<<1, 256>>>(out);
    put<Of<int8_t[3]>><<<1, 288>>>(out);
    put<Of<std::integral_constant<unsigned, 3>>><<<1, 320>>>(out);
    each<<<1, 352>>>(out, [] __device__(int i) { return i * 4; });
    each<<<1, 384>>>(out, [] __device__(int i) { return i * 8; });
}
";

fn threads(kernel: &Value) -> u64 {
    kernel["block"][0].as_u64().unwrap()
}

#[test]
#[ignore = "needs the installed tools"]
fn each_instance_gets_its_own_symbol_or_none() {
    let project = Project::new().with_toolkit("cuda13").with_file("k.cu", LAUNCHES);
    let summary = |kernels: Vec<Value>| {
        let mut rows: Vec<_> =
            kernels.iter().map(|it| (threads(it), it["accesses"][0]["cost"].to_string())).collect();
        rows.sort();
        rows
    };
    let kernels = project.report("k.cu");
    for kernel in &kernels {
        assert_eq!(kernel["symbol"].is_string(), threads(kernel) < 512, "{kernel:#}");
    }
    assert_eq!(summary(kernels), summary(project.report("--compile never k.cu")));
}

#[test]
fn a_profile_measures_only_the_instance_that_ran() {
    let profile = "\
File Path,/build/k.cu
Function Name,\"void put<lib::v2::Shape<(int)4, (int)32>>(float *)\"
Line No,Source,Address,Source,Instructions Executed,L2 Theoretical Sectors Global,L2 Theoretical Sectors Global Ideal
12,,-,-,3,48,12
,,0x10,\"STG.E [R2.64], R4\",3,48,12
";
    let project = Project::new().with_file("k.cu", LAUNCHES).with_file("p.csv", profile);
    let mut kernels = project.report("--profile p.csv k.cu");
    kernels.retain(|kernel| kernel["accesses"][0]["measured_cost"].is_number());
    assert_eq!((field(&kernels, "name"), threads(&kernels[0])), (vec!["put"], 96));
}
