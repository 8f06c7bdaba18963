// Kernels that the panel must tell apart.

// Nothing says how much dynamic shared memory it gets.
__global__ void stage(float *data) {
    extern __shared__ float buffer[];
    buffer[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = buffer[threadIdx.x ^ 1];
}

__device__ float pick(const float *in, int at) {
    return in[at * 64];
}

__device__ float unused(float value) { return value + 1; }

// On an H100 four blocks of two warps fit, which is 12.5%.
__global__ void gather(float *out, const float *in) {
    __shared__ float row[12000];
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    row[threadIdx.x] = pick(in, at);
    __syncthreads();
    out[at] = row[threadIdx.x ^ 1];
}

void run(float *out, const float *in, int bytes) {
    stage<<<4096, 256, bytes>>>(out);
    gather<<<4096, 64>>>(out, in);
}
