#include <algorithm>
#include <type_traits>

#include "buffers.h"

using Word = unsigned long long;

__device__ Word scramble(unsigned key, unsigned prime) { return key * prime; }  //~ kept

template <typename T>
__device__ long long area(T width, T height) { return width * height; }  //~ unsafe

__global__ void products(Word *out, int rows, int pitch, unsigned prime, unsigned none, float side) {
    int row = blockIdx.x;
    long long start = row * pitch;  //~ safe
    out[start] = scramble(prime + threadIdx.x, prime);
    // The factor wraps below zero, and the sum wraps back.
    size_t first = (none - 1) * pitch + pitch;  //~ kept
    out[first + start + 1] = 7;
    size_t own = blockIdx.x * pitch;  //~ unsafe
    out[own + 2] = area(rows, pitch) + area(side, side);
    long long back = -rows * pitch;  //~ safe
    out[start + 3] = back;
    // The sum is unsigned, so a negative product becomes a large number.
    Word mixed = -pitch * rows + none;  //~ kept
    out[start + 4] = mixed;
}

void run(int rows, int pitch, unsigned prime, unsigned none, size_t least) {
    auto bytes = rows * pitch * sizeof(Word);  //~ safe
    auto cells = rows * pitch * 1LL;  //~ safe
    static_assert(std::is_same_v<decltype(bytes), size_t> && std::is_same_v<decltype(cells), long long>);
    Word *out;
    cudaMallocManaged(&out, std::max(pitch * rows * sizeof(Word), least));  //~ safe
    products<<<rows, 1>>>(out, rows, pitch, prime, none, 2.5f);
    print(out, (bytes / sizeof(Word) + cells) / 2);
}

int main(int count, char **) { run(3 * count, 8 * count, 16777619u * count, count - 1, 64); }
