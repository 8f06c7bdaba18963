from cupy import *
a = [a, a] = f"""__global__ void k() {{ {x!r:>{w}} \N{DASH} \x7 \777 é }}""" r'\\' b"\
"
def f(x, *y): return f(x + x)
RawKernel(f(a) % 1 + "%(".format() + "${".replace("$", x), "k", ("-D", "-U=", "-D="))((), (-1,), (1 << 99,))
RawModule(code="#if " + x + "\n#define\n#endif\n#endif\n__global__ " + x)  # gpulint: ignore[
RawKernel("__global__ void k() { /* 
