// First drafts with a thread for each row or column.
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

__global__ void row_softmax(const float* x, float* y, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float top = -1e30f, sum = 0;
  for (int j = 0; j < cols; j++) top = fmaxf(top, x[row * cols + j]);
  for (int j = 0; j < cols; j++) sum += expf(x[row * cols + j] - top);
  for (int j = 0; j < cols; j++) y[row * cols + j] = expf(x[row * cols + j] - top) / sum;
}

__global__ void row_norm(const float* x, const float* gain, float* y, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  const float* in = x + row * cols;
  float mean = 0, spread = 0;
  for (int j = 0; j < cols; j++) mean += in[j];
  mean /= cols;
  for (int j = 0; j < cols; j++) spread += (in[j] - mean) * (in[j] - mean);
  float scale = rsqrtf(spread / cols + 1e-5f);
  for (int j = 0; j < cols; j++) y[row * cols + j] = (in[j] - mean) * scale * gain[j];
}

__global__ void row_dot(const float* m, const float* x, float* y, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int j = 0; j < n; j++) sum += m[row * n + j] * x[j];
  y[row] = sum;
}

__global__ void row_dot_in_memory(const float* m, const float* x, float* y, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  y[row] = 0;
  for (int j = 0; j < n; j++) y[row] += m[row * n + j] * x[j];
}

__global__ void column_dot_in_memory(const float* m, const float* x, float* y, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < n; i++) y[col] += m[i * n + col] * x[i];
}

__global__ void column_means(const float* m, float* mean, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < rows; i++) sum += m[i * cols + col];
  mean[col] = sum / rows;
}

__global__ void row_prefix(float* x, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  for (int j = 1; j < cols; j++) x[row * cols + j] += x[row * cols + j - 1];
}

__global__ void column_prefix(const float* x, float* y, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < rows; i++) y[i * cols + col] = sum += x[i * cols + col];
}

__global__ void row_argmax(const float* x, int* best, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x, at = 0;
  float top = x[row * cols];
  for (int j = 1; j < cols; j++)
    if (x[row * cols + j] > top) top = x[row * cols + j], at = j;
  best[row] = at;
}

__global__ void row_transpose(const float* x, float* y, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  for (int j = 0; j < n; j++) y[j * n + row] = x[row * n + j];
}

__global__ void lower_product(const float* m, const float* x, float* y, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int j = 0; j <= row; j++) sum += m[j * n + row] * x[j];
  y[row] = sum;
}

__global__ void thomas_sweep(const float* low, float* diagonal, float* right, int n, int systems) {
  int s = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 1; i < n; i++) {
    float w = low[i * systems + s] / (diagonal[(i - 1) * systems + s] + 2);
    diagonal[i * systems + s] -= w;
    right[i * systems + s] -= w * right[(i - 1) * systems + s];
  }
}

int main() {
  float *a = buffer<float>(1 << 26), *b = buffer<float>(1 << 26), *c = buffer<float>(1 << 26);
  row_softmax<<<8, 128>>>(a, c, 2048);
  row_norm<<<16, 256>>>(a, b, c, 768);
  row_dot<<<32, 128>>>(a, b, c, 4096);
  row_dot_in_memory<<<8, 256>>>(a, b, c, 2048);
  column_dot_in_memory<<<16, 256>>>(a, b, c, 4096);
  column_means<<<4, 256>>>(a, c, 16384, 1024);
  row_prefix<<<32, 64>>>(c, 1000);
  column_prefix<<<8, 256>>>(a, c, 2048, 2048);
  row_argmax<<<4, 64>>>(a, (int*)c, 32000);
  row_transpose<<<16, 128>>>(a, c, 2048);
  lower_product<<<16, 256>>>(a, b, c, 4096);
  thomas_sweep<<<32, 128>>>(a, b, c, 512, 4096);
  return cudaDeviceSynchronize() != cudaSuccess;
}
