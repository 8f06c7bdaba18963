// With WRONG: the last trip of a long loop passes the end of the last row.
#include "run.cuh"

__global__ void row_sums(const float *matrix, float *sums, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int column = WRONG; column < columns + WRONG; ++column)
        sum += matrix[row * columns + column];
    sums[row] = sum;
}

int main() {
    row_sums<<<2, 64>>>(allocate<float>(128 * 700), allocate<float>(128), 700);
    return finish();
}
