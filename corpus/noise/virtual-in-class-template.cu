// The instance is `shrink<__half>` with a block of 128: making a `Shrink<__half>` instantiates its virtual function.
#include <cuda_fp16.h>
template <typename V> __global__ void shrink(V* x) { x[blockIdx.x * blockDim.x + threadIdx.x] = V(0); }
template <typename V> struct Stage { virtual void go(V* x) = 0; };
template <typename V> struct Shrink : Stage<V> { void go(V* x) override { shrink<V><<<1024, 128>>>(x); } };
template <typename V> Stage<V>* make_stage() { return new Shrink<V>{}; }
template Stage<__half>* make_stage();
