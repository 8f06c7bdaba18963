//! Which headers belong to the system or a toolkit, and stand-ins for missing libraries' macros.

use crate::{Symbol, name};

/// Whose header a name denotes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// Looked for everywhere, and reported when missing.
    Project,
    /// The C or C++ library's, unless it is quoted and a folder of the project holds one.
    System,
    /// A GPU toolkit's, which the prelude stands in for, unless it is quoted and lies beside its
    /// includer.
    Toolkit,
}

const SYSTEM_FOLDERS: &str =
    "sys linux bits arpa netinet mach GL GLES2 GLES3 EGL GLUT OpenGL X11 vulkan pybind11";

const SYSTEM_HEADERS: &str = "assert complex ctype errno fenv float inttypes limits locale math \
    setjmp signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib string strings time \
    wchar alloca dirent dlfcn fcntl getopt libgen malloc memory pthread sched semaphore unistd omp \
    mpi windows Windows immintrin emmintrin xmmintrin x86intrin arm_neon Python";

const TOOLKIT_FOLDERS: &str = "cccl cub thrust nv crt nvtx3 cooperative_groups hip hipcub hipblas \
    hipblaslt hiprand hipfft hipsparse rocblas rocprim rocwmma";

const TOOLKIT_HEADERS: &str = "cuda cuda_runtime cuda_runtime_api cuda_device_runtime_api \
    cuda_fp16 cuda_bf16 cuda_fp8 cuda_fp6 cuda_fp4 cuda_pipeline cuda_pipeline_primitives \
    cuda_awbarrier cuda_awbarrier_primitives cuda_profiler_api cuda_occupancy cuda_gl_interop \
    cuda_egl_interop cudaTypedefs cudaProfiler cudaGL cudaEGL cooperative_groups mma builtin_types \
    driver_types driver_functions vector_types vector_functions device_types device_functions \
    device_atomic_functions device_launch_parameters host_defines math_constants math_functions \
    library_types channel_descriptor texture_types surface_types sm_20_intrinsics sm_30_intrinsics \
    sm_61_intrinsics cuComplex cublas cublas_v2 cublas_api cublasLt cudnn cufft cufftXt curand \
    curand_kernel cusolverDn cusolverSp cusparse cusparse_v2 nccl npp nppi nvJitLink nvToolsExt \
    nvjpeg nvml nvrtc";

/// Headers that bring in all of PyTorch: hundreds of thousands of lines that no kernel needs.
const PYTORCH_UMBRELLAS: &str = "torch/extension.h torch/torch.h torch/all.h torch/python.h \
    torch/types.h torch/script.h torch/library.h torch/nn/functional.h ATen/ATen.h";

fn is_listed(list: &str, word: &str) -> bool {
    list.contains(word) && list.split(' ').any(|listed| listed == word)
}

impl Origin {
    pub(super) fn of(header: &str) -> Self {
        let has_extension = header.rsplit('/').next().is_some_and(|name| name.contains('.'));
        let stem = header.strip_suffix(".h").unwrap_or(header);
        match header.split_once('/') {
            Some(("cuda", _)) if !has_extension => Self::Toolkit,
            Some((folder, _)) if is_listed(TOOLKIT_FOLDERS, folder) => Self::Toolkit,
            Some(_) if is_listed(PYTORCH_UMBRELLAS, header) => Self::Toolkit,
            Some((folder, _)) if is_listed(SYSTEM_FOLDERS, folder) => Self::System,
            Some(_) => Self::Project,
            None if !has_extension || is_listed(SYSTEM_HEADERS, stem) => Self::System,
            None if is_listed(TOOLKIT_HEADERS, stem) => Self::Toolkit,
            None => Self::Project,
        }
    }
}

/// Whether a header of this name is never inferred from the project's tree.
pub(crate) fn is_never_read(header: &str) -> bool {
    Origin::of(header) != Origin::Project
}

/// The library that a missing header belongs to, and our definitions of its macros.
pub(super) fn stand_in(header: &str) -> Option<(Symbol, &'static str)> {
    let is_cutlass = matches!(header.split_once('/')?.0, "cutlass" | "cute");
    is_cutlass.then(|| (name!("<cutlass>"), include_str!("cutlass.h")))
}
