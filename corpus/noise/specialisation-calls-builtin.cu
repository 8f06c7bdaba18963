// The kernel is analysed whole: the inner call picks the toolkit's plain `rsqrt`, so nothing is recursive.
template <typename V> __device__ V rsqrt(V v) { return V(1) / sqrt(v); }
template <> __device__ double rsqrt(double v) { return rsqrt(v); }
__global__ void norm(double* x) { x[threadIdx.x] = rsqrt<double>(x[threadIdx.x]); }
void run(double* x) { norm<<<1024, 256>>>(x); }
