// The fields of one record are one cause, and neighbouring accesses use the rest of each sector: at most one warning for each kernel.
__global__ void unpack(const float* __restrict__ rec, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float* r = rec + i * 12;
    float s = r[0] * r[1];
    s += r[2] * r[3];
    s += r[4] * r[5];
    s += r[6] * r[7];
    s += r[8];
    out[i] = s;
}
__global__ void outer(const double* v, double* m) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double x = v[i], *o = m + i * 9;
    o[0] = x;
    o[1] = x + 1;
    o[2] = x + 2;
    o[3] = x + 3;
    o[4] = x + 4;
    o[5] = x + 5;
    o[6] = x + 6;
    o[7] = x + 7;
    o[8] = x + 8;
}
void run(float* a, float* b, double* c, double* d) { unpack<<<1024, 256>>>(a, b); outer<<<1024, 256>>>(c, d); }
