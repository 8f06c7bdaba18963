//! The headers of `prelude/`, which stand in for the toolkit.

use gpulint_syntax::PreludePart;

macro_rules! parts {
    ($($file:literal $names:literal,)*) => {
        &[$(PreludePart { names: $names, text: include_str!(concat!("../prelude/", $file)) }),*]
    };
}

/// Each header with the names that make a unit read it, for [`gpulint_syntax::Frontend::new`].
pub const PRELUDE: &[PreludePart] = parts![
    "constants.h" "",
    "macros.h" "",
    "core.h" "",
    "type_traits.h" "std",
    "standard_library.h" "std",
    "vectors.h" "make_* char* uchar* short* ushort* int1 int2 int3 int4 uint1 uint2 uint4 long* \
        ulong* float* double* __vector",
    "complex.h" "cuC* make_cu* cuFloat* cuDouble* cufft* hipC* hipFloat* hipDouble* make_hip* \
        __complex conj abs norm",
    "narrow_floats.h" "__h* __nv_bfloat* __nv_half2* __nv_half_raw nv_bfloat162 nv_half2 half2 make_half2 make_bfloat162 __bfloat* \
        __low* __float2half* __float2bfloat* __floats2* __float22* __double2half __double2bfloat16 \
        __short* __ushort* __int2half* __int2bfloat* __uint2half* __uint2bfloat* __ll2half* \
        __ll2bfloat* __ull2half* __ull2bfloat* h2* hsqrt hrsqrt hrcp hexp* hlog* hsin hcos htanh* \
        hceil hfloor htrunc hrint",
    "small_floats.h" "__nv_fp* __nv_cvt* __nv_saturation_t __NV_* cudaRound*",
    "math.h" "fabs* ceil ceilf floor* trunc* round roundf rint* nearbyint* rsqrt* fmin* fmax* fdim* \
        copysign* nextafter* sqrt* cbrt* rcbrt* exp* log* sin* cos* tan* asin* acos* atan* erf* \
        lgamma* tgamma* j0* j1* jn* y0* y1* yn* cyl_* pow* fmod* rem* hypot* rhypot* lround* lrint* \
        llr* ilogb* isnan* isinf* isfinite signbit fma* fdivide* normcdf* norm3d* norm4d* rnorm* \
        modf* frexp* ldexp* scalb* nan nanf __isnan* __isinf* __signbit* __exp* __log* __sin* \
        __cos* __tan* __pow* __saturatef __f* __d* __int2* __uint2* __ll2* __ull2*",
    "integers.h" "min max umin umax llmin llmax ullmin ullmax abs labs llabs __mul* __umul* __popc* \
        __clz* __ffs* __builtin_* __brev* __sad __usad __uhadd __urhadd __rhadd __join __funnel* \
        __byte_perm __fns __dp* __int_as* __uint_as* __float_as* __longlong_as* __double_as* \
        __double2loint __double2hiint __hiloint2double __nv_bswap*",
    "packed_integers.h" "__v*",
    "wide_integers.h" "__wide_* __int128_t __uint128_t",
    "libdevice.h" "__nv_*",
    "memory.h" "__ld* __st* atomic* unsafeAtomic* safeAtomic* __threadfence* __cvta* __is* __nvvm* \
        __pipeline* __nv_atomic* __atomic* __hip_atomic* __NV_* __ATOMIC* __HIP_MEMORY*",
    "threads.h" "__shfl* __ballot* __any* __all* __uni_sync __activemask __match* __reduce* \
        __syncwarp __syncthreads_* __barrier* __cluster* cudaGridDep* cudaTrigger* clock* \
        __nanosleep __prof_trigger __brkpt __trap __from_lanes",
    "mbarriers.h" "__mbarrier* __pipeline_arrive_on",
    "cooperative_groups.h" "cooperative_groups",
    "tensor_cores.h" "nvcuda rocwmma",
    "textures.h" "cudaTexture* cudaSurface* cudaBoundary* cudaReadMode* CUtexObject hipTexture* \
        hipSurface* tex* surf*",
    "random.h" "curand* hiprand* skipahead* __reset",
    "libcudacxx.h" "cuda thrust",
    "libcudacxx_async.h" "cuda",
    "libcudacxx_ptx.h" "cuda",
    "views.h" "std cuda",
    "cub.h" "cub hipcub",
    "cub_exchange.h" "cub hipcub",
    "cub_collectives.h" "cub hipcub",
    "runtime.h" "cuda* make_cuda* CUdeviceptr CUstream CUfunc* CU_FUNC_* cuFuncSetAttribute hip*",
    "tensor_maps.h" "CUtensorMap* CU_TENSOR_MAP_* cuuint* cuTensorMap* cudaTensorMapCheck PFN_cuTensorMap*",
    "host_calls.h" "__host_calls",
    "hip.h" "hip_bfloat16 __hip_* _Float16 __bf16 __bitextract* __lane* __builtin_*",
    "pytorch_tensors.h" "c10 at torch",
    "pytorch.h" "c10 at torch __scalar_of __dispatch gpuAtomic* WARP_*",
];

#[cfg(test)]
mod tests {
    use gpulint_syntax::{Frontend, PreprocessOptions, SourceFile};

    #[test]
    fn each_part_parses_and_lists_the_names_that_it_declares() {
        let main = SourceFile::new(std::path::Path::new("/main.cu").into(), "".into());
        let options = PreprocessOptions::new("sm_90".parse().unwrap());
        let prelude = Frontend::new(super::PRELUDE).unit(&Vec::new(), &main, &options).prelude;
        let mut faults = Vec::new();
        for part in prelude.deferred_parts() {
            for item in prelude.part(part) {
                let names = item.namespace().get(..1).unwrap_or(item.declares()).iter();
                let unlisted = names.filter(|name| {
                    !name.starts_with("operator") && !prelude.may_declare(part, name)
                });
                faults.extend(unlisted.map(|name| format!("`{name}` is not listed")));
                faults.extend(item.ast().errors.iter().map(|error| error.message.clone()));
            }
        }
        assert_eq!(faults, [""; 0]);
    }
}
