// One array has the wrong layout. That is one cause, so it gets one or two warnings, not one for each of the function's 20 call sites.
constexpr int FIELDS = 20, SAMPLES = 16;
__device__ inline const float& latest(const float* history, size_t body, int field) { return history[(body * FIELDS + field) * SAMPLES]; }
__global__ void score(const float* __restrict__ history, float* __restrict__ out) {
    size_t body = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    float s = 0;
    s = 0.5f * s + latest(history, body, 0);
    s = 0.5f * s + latest(history, body, 1);
    s = 0.5f * s + latest(history, body, 2);
    s = 0.5f * s + latest(history, body, 3);
    s = 0.5f * s + latest(history, body, 4);
    s = 0.5f * s + latest(history, body, 5);
    s = 0.5f * s + latest(history, body, 6);
    s = 0.5f * s + latest(history, body, 7);
    s = 0.5f * s + latest(history, body, 8);
    s = 0.5f * s + latest(history, body, 9);
    s = 0.5f * s + latest(history, body, 10);
    s = 0.5f * s + latest(history, body, 11);
    s = 0.5f * s + latest(history, body, 12);
    s = 0.5f * s + latest(history, body, 13);
    s = 0.5f * s + latest(history, body, 14);
    s = 0.5f * s + latest(history, body, 15);
    s = 0.5f * s + latest(history, body, 16);
    s = 0.5f * s + latest(history, body, 17);
    s = 0.5f * s + latest(history, body, 18);
    s = 0.5f * s + latest(history, body, 19);
    out[body] = s;
}
void run(const float* history, float* out) { score<<<16384, 256>>>(history, out); }
