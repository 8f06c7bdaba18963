// A warning: a load through the read-only path claims that the data never changes, so the compiler may move it above the wait.
// finds: missing-dependency-wait
__global__ void lead(float* out) { out[threadIdx.x] = threadIdx.x; }
__global__ void follow_bad(const float* in, float* out) {
    cudaGridDependencySynchronize();
    out[threadIdx.x] = __ldg(in + threadIdx.x) + 1;
}
__global__ void follow_good(const float* in, float* out) {
    cudaGridDependencySynchronize();
    out[threadIdx.x] = in[threadIdx.x] + 1;
}
void run(float* in, float* out, cudaStream_t stream) {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(1);
    config.blockDim = dim3(256);
    config.stream = stream;
    config.attrs = &early;
    config.numAttrs = 1;
    lead<<<1, 256, 0, stream>>>(in);
    cudaLaunchKernelEx(&config, follow_bad, in, out);
    lead<<<1, 256, 0, stream>>>(in);
    cudaLaunchKernelEx(&config, follow_good, in, out);
}
