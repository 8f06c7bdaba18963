// The input and the output of every program here.
#pragma once
#include <stddef.h>

#include <cstdio>

template <typename T>
T *zeros(size_t count) {
    T *buffer;
    cudaMallocManaged(&buffer, count * sizeof(T));
    return buffer;
}

// From 0.5 to 1.5, in no order.
template <typename T>
T *numbers(size_t count) {
    T *buffer = zeros<T>(count);
    for (size_t i = 0; i < count; ++i) buffer[i] = 0.5 + (i * 7919 + i / 13) % 1009 / 1009.0;
    return buffer;
}

inline void print(size_t index, double value) { std::printf("%zu %.17e\n", index, value); }
inline void print(size_t index, float value) { std::printf("%zu float %.9e\n", index, value); }
inline void print(size_t index, unsigned long long value) { std::printf("%zu %llu\n", index, value); }

// The elements that are not zero.
template <typename T>
void print(T *buffer, int count) {
    cudaDeviceSynchronize();
    for (int i = 0; i < count; ++i) {
        if (buffer[i] != 0) print(i, buffer[i]);
    }
}
