// The kernel is not whole because it has no instance; the reason must not blame a guess of `float` for a type that is called.
template <typename Body> __global__ void apply_to_each(int n, Body body) {
    int i = threadIdx.x;
    if (i < n) body(i);
}
