// Stands in for corpus/fixes/measure.cuh: it launches once, and prints the results.
#pragma once
#include <buffers.h>

constexpr int SIDE = 4096, COUNT = SIDE * SIDE;

template <typename Launch>
int measure(const char *, Launch launch) {
    float *out = zeros<float>(COUNT);
    launch(numbers<float>(COUNT), out);
    print(out, COUNT);
    return 0;
}
