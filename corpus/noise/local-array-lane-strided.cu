// No warning: `i / TEAM` is the trip's number in every lane, so nvcc keeps the array in registers.
// quiet: local-memory-array
constexpr int TEAM = 8, PARTS = 128;
__global__ void gather(const float2* parts, float2* out) {
    float2 held[PARTS / TEAM], sum = {0, 0};
    for (int i = threadIdx.x % TEAM; i < PARTS; i += TEAM) held[i / TEAM] = parts[threadIdx.x / TEAM * PARTS + i];
    for (int i = threadIdx.x % TEAM; i < PARTS; i += TEAM) { sum.x += held[i / TEAM].x; sum.y += held[i / TEAM].y; }
    out[threadIdx.x] = sum;
}
void run(float2* a, float2* b) { gather<<<1024, 256>>>(a, b); }
