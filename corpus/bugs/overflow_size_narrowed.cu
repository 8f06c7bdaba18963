// A narrow index: a 64-bit count of elements is kept in an `int`, and then used as a size again.
// flags: --select all
struct Layer { size_t elements; };
float* reserve_bad(const Layer& layer) {
    int count = layer.elements;  // expect: narrow-index hint
    float* data;
    cudaMalloc(&data, count * sizeof(float));  // here
    return data;
}
float* reserve_good(const Layer& layer) {
    size_t count = layer.elements;
    float* data;
    cudaMalloc(&data, count * sizeof(float));
    return data;
}
