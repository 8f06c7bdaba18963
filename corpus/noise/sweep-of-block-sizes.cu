// quiet: small-grid
// Only the largest block of the sweep leaves the card idle.
__global__ void sum_rows(const float* table, float* sums, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int column = 0; column < columns; ++column) sum += table[column * 32768 + row];
    sums[row] = sum;
}

static void launch(const float* table, float* sums, int block) {
    sum_rows<<<32768 / block, block>>>(table, sums, 1024);
}

void benchmark(const float* table, float* sums) {
    const int blocks[] = {64, 128, 256, 512, 1024};
    for (int choice = 0; choice < 5; ++choice) launch(table, sums, blocks[choice]);
}
