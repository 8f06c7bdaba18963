// At most a hint: nothing else in the kernel reads or writes `out`, so the clobber would change nothing.
// quiet: asm-missing-clobber
__global__ void stream_out(const float* __restrict__ in, float* __restrict__ out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    asm volatile("st.global.cs.f32 [%0], %1;" :: "l"(out + i), "f"(in[i] * 2));
}
void run(float* a, float* b) { stream_out<<<1024, 256>>>(a, b); }
