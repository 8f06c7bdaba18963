// The first launch looks swapped: it gives `block` as the grid and `grid` as the block.
// flags: --select all
__global__ void number(int* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = i;
}
void run_bad(int* out, const dim3& grid, const dim3& block, int n) { number<<<block, grid>>>(out, n); }  // expect: unbounded-grid hint
void run_good(int* out, const dim3& grid, const dim3& block, int n) { number<<<grid, block>>>(out, n); }
