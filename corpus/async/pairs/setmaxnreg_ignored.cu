// A warning that passes on what ptxas says: with no launch bounds it cannot tell the registers at entry, and ignores `setmaxnreg`.
// finds: invalid-register-reallocation
// compiled
__global__ void roles_bad(const float* in, float* out) {
    if (threadIdx.x < 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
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
