// An uninitialised read: with 3 rows the first loop skips the last slot, and the second loop takes it into the result.
__global__ void largest_bad(const float* in, float* out, int rows) {
    float held[4], best = 0;
    for (int r = 0; r < 4; ++r)
        if (r < rows) held[r] = in[r * 128 + threadIdx.x];
    for (int r = 0; r < 4; ++r) best = fmaxf(best, held[r]);  // expect: uninitialized-read warning
    out[threadIdx.x] = best;
}
__global__ void largest_good(const float* in, float* out, int rows) {
    float held[4] = {}, best = 0;
    for (int r = 0; r < 4; ++r)
        if (r < rows) held[r] = in[r * 128 + threadIdx.x];
    for (int r = 0; r < 4; ++r) best = fmaxf(best, held[r]);
    out[threadIdx.x] = best;
}
void run(const float* in, float* out) {
    largest_bad<<<1, 128>>>(in, out, 3);
    largest_good<<<1, 128>>>(in, out, 3);
}
