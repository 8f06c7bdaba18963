// A global race: threads store different values to `*found`. The stores at indices from an atomic do not race.
__global__ void keep_bad(const float* score, int* counter, int* kept, int* found) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (score[i] < 0.5f) return;
    int slot = atomicAdd(counter, 1);
    kept[slot] = i;
    *found = slot + 1;  // expect: global-race warning
}
__global__ void keep_good(const float* score, int* counter, int* kept, int* found) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (score[i] < 0.5f) return;
    int slot = atomicAdd(counter, 1);
    kept[slot] = i;
    atomicMax(found, slot + 1);
}
void run(const float* score, int* counter, int* kept, int* found) {
    keep_bad<<<256, 256>>>(score, counter, kept, found);
    keep_good<<<256, 256>>>(score, counter, kept, found);
}
