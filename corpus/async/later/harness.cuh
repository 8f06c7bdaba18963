// Buffers, a check of the results, and a bound on every wait.
#pragma once
#include <cstdint>
#include <cstdio>
#include <cstdlib>

// A trap ends every kernel of the process, so no wait outlasts this one.
__global__ void watchdog(const volatile int* done) {
  const long long start = clock64();
  while (!*done) {
    if (clock64() - start > 10'000'000'000) __trap();
  }
}

template <class Launch>
void bounded(Launch launch) {
  int* done;
  cudaStream_t beside;
  cudaMallocHost(&done, sizeof(int));
  *done = 0;
  cudaStreamCreateWithFlags(&beside, cudaStreamNonBlocking);
  watchdog<<<1, 1, 0, beside>>>(done);
  launch();
  cudaStreamSynchronize(0);
  *done = 1;
}

template <class T>
T* buffer(size_t count, int period = 1) {
  T* data;
  cudaMallocHost(&data, count * sizeof(T));
  for (size_t i = 0; i < count; ++i) data[i] = T(float(i % period));
  return data;
}

template <class Expected>
int verdict(const float* out, size_t count, Expected expected) {
  const cudaError_t error = cudaDeviceSynchronize();
  size_t wrong = 0;
  for (size_t i = 0; i < count; ++i) wrong += out[i] != expected(i);
  std::puts(error != cudaSuccess ? cudaGetErrorString(error) : wrong ? "WRONG" : "OK");
  return error != cudaSuccess || wrong;
}
