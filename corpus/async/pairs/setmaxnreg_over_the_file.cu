// An error: 128 threads with 56 registers and 256 with 240 need 68,608, and a multiprocessor has 65,536.
// finds: invalid-register-reallocation, as an error
__global__ void __launch_bounds__(384, 1) roles_bad(const float* in, float* out) {
    if (threadIdx.x < 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 56;");
    else asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
    out[blockIdx.x * 384 + threadIdx.x] = in[blockIdx.x * 384 + threadIdx.x];
}
__global__ void __launch_bounds__(384, 1) roles_good(const float* in, float* out) {
    if (threadIdx.x < 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    else asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
    out[blockIdx.x * 384 + threadIdx.x] = in[blockIdx.x * 384 + threadIdx.x];
}
void run(const float* in, float* out) {
    roles_bad<<<132, 384>>>(in, out);
    roles_good<<<132, 384>>>(in, out);
}
