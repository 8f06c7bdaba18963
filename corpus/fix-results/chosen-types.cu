// The other build has another type, for which the same edit would be wrong.
#include "buffers.h"

#ifdef OTHER
typedef double real;
#else
typedef float real;
#endif

__global__ void damp(real *data) {
    data[threadIdx.x] = data[threadIdx.x] * 0.3 + 0.1;  //~ kept
}

int main() {
    real *data = numbers<real>(32);
    damp<<<1, 32>>>(data);
    print(data, 32);
}
