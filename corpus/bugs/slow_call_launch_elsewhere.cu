// A hint: the function is given a stream, and makes a slow call each time before it hands the stream to a launcher in another file.
void enqueue(float* data, int units, cudaStream_t stream);
void run_bad(float* data, cudaStream_t stream) {
    cudaDeviceProp about;
    cudaGetDeviceProperties(&about, 0);  // expect: slow-call-in-launcher hint
    enqueue(data, about.multiProcessorCount, stream);
}
void run_good(float* data, cudaStream_t stream) {
    int units;
    cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0);
    enqueue(data, units, stream);
}
