// Stencils, filters and element-wise functions that fill the card.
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

__global__ void seven_point(const float* u, float* next, int n) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y, z = blockIdx.z, at = (z * n + y) * n + x;
  if (x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1)
    next[at] = (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + u[at - n * n] + u[at + n * n]) / 6;
}

__constant__ float taps[49];

__global__ void guarded_filter(const float* image, float* out, int side) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int dy = -3; dy <= 3; dy++)
    for (int dx = -3; dx <= 3; dx++)
      if (x + dx >= 0 && x + dx < side && y + dy >= 0 && y + dy < side) sum += image[(y + dy) * side + x + dx] * taps[dy * 7 + dx + 24];
  out[y * side + x] = sum;
}

__global__ void direct_convolution(const float* in, const float* w, float* out, int channels, int side) {
  int i = blockIdx.x * 256 + threadIdx.x, x = i % side, y = i / side % side, filter = i / (side * side);
  float sum = 0;
  for (int c = 0; c < channels; c++)
    for (int dy = 0; dy < 3; dy++)
      for (int dx = 0; dx < 3; dx++) sum += in[(c * (side + 2) + y + dy) * (side + 2) + x + dx] * w[(filter * channels + c) * 9 + dy * 3 + dx];
  out[i] = sum;
}

__global__ void to_grey(const unsigned char* rgb, unsigned char* grey) {
  int i = blockIdx.x * 256 + threadIdx.x;
  grey[i] = 0.299f * rgb[3 * i] + 0.587f * rgb[3 * i + 1] + 0.114f * rgb[3 * i + 2];
}

__global__ void half_gelu(const half* x, half* y) {
  int i = blockIdx.x * 256 + threadIdx.x;
  float v = __half2float(x[i]);
  y[i] = __float2half(0.5f * v * (1 + tanhf(0.79788f * (v + 0.044715f * v * v * v))));
}

__global__ void adam_step(float* weight, float* first, float* second, int n, float rate) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float g = 0.01f * weight[i];
    float m = first[i] = 0.9f * first[i] + 0.1f * g, v = second[i] = 0.999f * second[i] + 0.001f * g * g;
    weight[i] -= rate * m / (sqrtf(v) + 1e-8f);
  }
}

struct Particle {
  float x, y, z, vx, vy, vz, mass, charge;
};

__global__ void drift(Particle* all, float dt) {
  Particle& p = all[blockIdx.x * 256 + threadIdx.x];
  p.x += p.vx * dt, p.y += p.vy * dt, p.z += p.vz * dt;
}

__global__ void call_prices(const float* spot, double* price, int maturities) {
  int i = blockIdx.x * 256 + threadIdx.x;
  double s = spot[i], total = 0;
  for (int m = 1; m <= maturities; m++) {
    double t = 0.25 * m, d = (log(s + t) + 0.05 * t) / (0.3 * sqrt(t));
    total += s * erf(d) - exp(-0.02 * t * s) * erf(d - 0.1);
  }
  price[i] = total;
}

__global__ void nearest_centre(const float* points, const float* centres, int* label, int n, int k) {
  int i = blockIdx.x * 256 + threadIdx.x, best = 0;
  float least = 1e30f;
  for (int c = 0; c < k; c++) {
    float distance = 0;
    for (int d = 0; d < 16; d++) distance += (points[d * n + i] - centres[c * 16 + d]) * (points[d * n + i] - centres[c * 16 + d]);
    if (distance < least) least = distance, best = c;
  }
  label[i] = best;
}

__global__ void planes_to_pixels(const float* in, float* out, int channels, int pixels) {
  int i = blockIdx.x * 256 + threadIdx.x;
  out[i] = in[i % channels * pixels + i / channels];
}

int main() {
  float *a = buffer<float>(1 << 26), *b = buffer<float>(1 << 26), *c = buffer<float>(1 << 26);
  seven_point<<<dim3(12, 96, 384), dim3(32, 4)>>>(a, c, 384);
  guarded_filter<<<dim3(256, 256), dim3(16, 16)>>>(a, c, 4096);
  direct_convolution<<<64 * 128 * 128 / 256, 256>>>(a, b, c, 64, 128);
  to_grey<<<1 << 17, 256>>>((unsigned char*)a, (unsigned char*)c);
  half_gelu<<<1 << 18, 256>>>((half*)a, (half*)c);
  adam_step<<<1056, 256>>>(a, b, c, 1 << 25, 1e-3f);
  drift<<<1 << 15, 256>>>((Particle*)c, 0.01f);
  call_prices<<<4096, 256>>>(a, (double*)c, 32);
  nearest_centre<<<4096, 256>>>(a, b, (int*)c, 1 << 20, 128);
  planes_to_pixels<<<1 << 16, 256>>>(a, c, 64, 1 << 18);
  return cudaDeviceSynchronize() != cudaSuccess;
}
