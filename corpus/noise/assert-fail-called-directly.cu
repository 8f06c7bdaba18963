// The kernel is analysed whole: `__assert_fail` is what `assert` expands to, and it does not return.
#include <cassert>
#define MUST(c) ((c) ? (void)0 : __assert_fail(#c, __FILE__, __LINE__, __PRETTY_FUNCTION__))
__global__ void bump(float* x, const int* at, int n) { int i = at[threadIdx.x]; MUST(i < n); x[i] += 1; }
void run(float* x, int* at, int n) { bump<<<1024, 256>>>(x, at, n); }
