// First drafts with few blocks, or with sums in global memory.
#include <cstdlib>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__global__ void scramble(float* x, size_t count) {
  for (size_t i = blockIdx.x * 256 + threadIdx.x; i < count; i += gridDim.x * 256) x[i] = 0.25f + (i * 2654435761u % 4096) / 8192.0f;
}

template <typename T> static T* buffer(size_t count) {
  T* p = nullptr;
  if (cudaMalloc(&p, count * sizeof(T)) != cudaSuccess) std::exit(2);
  scramble<<<1024, 256>>>((float*)p, count * sizeof(T) / 4);
  return p;
}

__global__ void serial_sum(const float* x, float* total, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += x[i];
  *total = sum;
}

__global__ void one_block_add(const float* x, float* y, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i] + y[i];
}

__global__ void one_block_reduce(const float* x, float* total, int n) {
  __shared__ float partial[1024];
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += 1024) sum += x[i] * x[i];
  partial[threadIdx.x] = sum;
  for (int half = 512; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) *total = partial[0];
}

__global__ void chunk_scale(float* x, int chunk) {
  int start = (blockIdx.x * blockDim.x + threadIdx.x) * chunk;
  for (int i = 0; i < chunk; i++) x[start + i] *= 0.5f;
}

__global__ void small_product_in_memory(const float* a, const float* b, float* c, int n) {
  int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  for (int k = 0; k < n; k++) c[row * n + col] += a[row * n + k] * b[k * n + col];
}

__global__ void covariance_rows(const float* data, float* out, int samples, int features) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int j = 0; j < features; j++) {
    out[i * features + j] = 0;
    for (int s = 0; s < samples; s++) out[i * features + j] += data[s * features + i] * data[s * features + j];
  }
}

__global__ void few_bodies(const float4* body, float4* pull, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 p = body[i], f = make_float4(0, 0, 0, 0);
  for (int j = 0; j < n; j++) {
    float dx = body[j].x - p.x, dy = body[j].y - p.y, dz = body[j].z - p.z;
    float d = sqrtf(dx * dx + dy * dy + dz * dz + 0.01f), s = body[j].w / (d * d * d);
    f.x += dx * s, f.y += dy * s, f.z += dz * s;
  }
  pull[i] = f;
}

__global__ void pendulums(float* angle, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float theta = angle[i], speed = 0;
  for (int s = 0; s < steps; s++) speed -= 0.01f * sinf(theta), theta += 0.01f * speed;
  angle[i] = theta;
}

__global__ void recurrent_cell(const float* input, const float* weight, float* state, int steps, int width) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float h = 0;
  for (int t = 0; t < steps; t++) state[t * width + i] = h = tanhf(weight[i] * h + input[t * width + i]);
}

__global__ void heat_rod(float* rod, int steps) {
  __shared__ float now[514];
  int i = threadIdx.x + 1;
  now[i] = rod[blockIdx.x * 512 + threadIdx.x];
  if (i == 1) now[0] = now[513] = 0;
  for (int s = 0; s < steps; s++) {
    __syncthreads();
    float next = now[i] + 0.2f * (now[i - 1] - 2 * now[i] + now[i + 1]);
    __syncthreads();
    now[i] = next;
  }
  rod[blockIdx.x * 512 + threadIdx.x] = now[i];
}

__global__ void bias_gradient(const float* gradient, float* bias, int width) {
  atomicAdd(&bias[threadIdx.x], gradient[blockIdx.x * width + threadIdx.x]);
}

__global__ void mean_square_error(const float* x, const float* y, float* loss, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(loss, (x[i] - y[i]) * (x[i] - y[i]) / n);
}

int main() {
  float *a = buffer<float>(1 << 26), *b = buffer<float>(1 << 26), *c = buffer<float>(1 << 26);
  serial_sum<<<1, 1>>>(a, c, 1 << 18);
  one_block_add<<<1, 256>>>(a, c, 1 << 20);
  one_block_reduce<<<1, 1024>>>(a, c, 1 << 22);
  chunk_scale<<<8, 128>>>(c, 4096);
  small_product_in_memory<<<dim3(16, 16), dim3(16, 16)>>>(a, b, c, 256);
  covariance_rows<<<2, 128>>>(a, c, 256, 256);
  few_bodies<<<16, 128>>>((float4*)a, (float4*)c, 2048);
  pendulums<<<4, 64>>>(a, 10000);
  recurrent_cell<<<4, 256>>>(a, b, c, 1024, 1024);
  heat_rod<<<16, 512>>>(c, 4000);
  bias_gradient<<<16384, 256>>>(a, c, 256);
  mean_square_error<<<1024, 256>>>(a, b, c, 1 << 18);
  return cudaDeviceSynchronize() != cudaSuccess;
}
