// Dense algebra and reductions that fill the card.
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

__global__ void plain_product(const float* a, const float* b, float* c, int n) {
  int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

__global__ void tiled_product(const float* a, const float* b, float* c, int n) {
  __shared__ float left[32][32], right[32][32];
  int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * 32 + x, row = blockIdx.y * 32 + y;
  float sum = 0;
  for (int start = 0; start < n; start += 32) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + col];
    __syncthreads();
    for (int k = 0; k < 32; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

__global__ void blocked_product(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n) {
  __shared__ float left[16][64], right[16][64];
  int x = threadIdx.x % 16, y = threadIdx.x / 16;
  float sums[4][4] = {};
  for (int start = 0; start < n; start += 16) {
    for (int e = threadIdx.x; e < 1024; e += 256) {
      left[e / 64][e % 64] = a[(start + e / 64) * n + blockIdx.y * 64 + e % 64];
      right[e / 64][e % 64] = b[(start + e / 64) * n + blockIdx.x * 64 + e % 64];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sums[i][j] += left[k][y * 4 + i] * right[k][x * 4 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(blockIdx.y * 64 + y * 4 + i) * n + blockIdx.x * 64 + x * 4 + j] = sums[i][j];
}

__global__ void double_product(const double* a, const double* b, double* c, int n) {
  int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  double sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[col * n + k];
  c[row * n + col] = sum;
}

__device__ float warp_total(float v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

__global__ void warp_dot(const float* m, const float* x, float* y, int n) {
  int row = blockIdx.x * 8 + threadIdx.x / 32;
  float sum = 0;
  for (int j = threadIdx.x % 32; j < n; j += 32) sum += m[row * n + j] * x[j];
  sum = warp_total(sum);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void warp_softmax(const float* x, float* y, int cols) {
  int start = (blockIdx.x * 4 + threadIdx.x / 32) * cols;
  float sum = 0;
  for (int j = threadIdx.x % 32; j < cols; j += 32) sum += expf(x[start + j]);
  sum = warp_total(sum);
  for (int j = threadIdx.x % 32; j < cols; j += 32) y[start + j] = expf(x[start + j]) / sum;
}

__global__ void interleaved_reduce(const float* x, float* totals) {
  __shared__ float partial[256];
  partial[threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x];
  for (int gap = 1; gap < blockDim.x; gap *= 2) {
    __syncthreads();
    if (threadIdx.x % (2 * gap) == 0) partial[threadIdx.x] += partial[threadIdx.x + gap];
  }
  if (threadIdx.x == 0) totals[blockIdx.x] = partial[0];
}

__global__ void block_scan(const float* x, float* y) {
  __shared__ float s[2][512];
  int t = threadIdx.x, side = 0;
  s[0][t] = x[blockIdx.x * 512 + t];
  for (int gap = 1; gap < 512; gap *= 2, side ^= 1) {
    __syncthreads();
    s[side ^ 1][t] = s[side][t] + (t >= gap ? s[side][t - gap] : 0);
  }
  y[blockIdx.x * 512 + t] = s[side][t];
}

__global__ void plain_transpose(const float* x, float* y, int n) {
  int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
  y[col * n + row] = x[row * n + col];
}

__global__ void tile_transpose(const float* x, float* y, int n) {
  __shared__ float tile[32][32];
  for (int r = threadIdx.y; r < 32; r += 8) tile[r][threadIdx.x] = x[(blockIdx.y * 32 + r) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int r = threadIdx.y; r < 32; r += 8) y[(blockIdx.x * 32 + r) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][r];
}

int main() {
  float *a = buffer<float>(1 << 26), *b = buffer<float>(1 << 26), *c = buffer<float>(1 << 26);
  plain_product<<<dim3(64, 256), dim3(32, 8)>>>(a, b, c, 2048);
  tiled_product<<<dim3(64, 64), dim3(32, 32)>>>(a, b, c, 2048);
  blocked_product<<<dim3(64, 64), 256>>>(a, b, c, 4096);
  double_product<<<dim3(64, 64), dim3(16, 16)>>>((double*)a, (double*)b, (double*)c, 1024);
  warp_dot<<<1024, 256>>>(a, b, c, 8192);
  warp_softmax<<<8192, 128>>>(a, c, 1024);
  interleaved_reduce<<<1 << 17, 256>>>(a, c);
  block_scan<<<1 << 16, 512>>>(a, c);
  plain_transpose<<<dim3(128, 512), dim3(32, 8)>>>(a, c, 4096);
  tile_transpose<<<dim3(256, 256), dim3(32, 8)>>>(a, c, 8192);
  return cudaDeviceSynchronize() != cudaSuccess;
}
