// Both kernels are analysed whole: a grid's split barrier and `bmma_sync` are the toolkit's own.
#include <cooperative_groups.h>
#include <mma.h>
namespace cg = cooperative_groups;
__global__ void split_barrier(float* x) {
    cg::grid_group g = cg::this_grid();
    cg::grid_group::arrival_token t = g.barrier_arrive();
    x[threadIdx.x] = 1;
    g.barrier_wait(static_cast<cg::grid_group::arrival_token&&>(t));
}
__global__ void bits(const unsigned* in, int* c) {
    using namespace nvcuda;
    wmma::fragment<wmma::matrix_a, 8, 8, 128, wmma::experimental::precision::b1, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 8, 8, 128, wmma::experimental::precision::b1, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, 8, 8, 128, int> acc;
    wmma::fill_fragment(acc, 0);
    wmma::load_matrix_sync(a, in, 128);
    wmma::load_matrix_sync(b, in + 32, 128);
    wmma::bmma_sync(acc, a, b, acc);
    wmma::store_matrix_sync(c, acc, 8, wmma::mem_row_major);
}
void run(float* x, const unsigned* in, int* c) {
    void* args[] = {&x};
    cudaLaunchCooperativeKernel((void*)split_barrier, dim3(1), dim3(128), args, 0, 0);
    bits<<<1, 32>>>(in, c);
}
