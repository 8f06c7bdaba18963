// Each program here is built twice, with WRONG defined as 0 and as 1.
#pragma once
#include "../sanitizer/run.cuh"

template <class T> T *allocate(size_t count) {
    T *buffer;
    cudaMalloc(&buffer, count * sizeof(T));
    return buffer;
}
