"""Compiles a kernel of kernels.py into Triton's cache, with no GPU: compile.py NAME ARCH STAGES."""

import sys

import kernels
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

name, arch, stages = sys.argv[1:]
function = getattr(kernels, name)
is_product = name == "product"
block = 64 if is_product else 128
pointer = "*fp16" if is_product else "*fp32"
types = {each: "i32" if each == "n" else pointer for each in function.arg_names[:-1]}
if triton.__version__.startswith("3.1."):
    source = ASTSource(function, types, {"block": block})
else:
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(types))}
    source = ASTSource(function, {**types, "block": "constexpr"}, {"block": block}, aligned)
target = GPUTarget("cuda", int(arch), 32) if arch.isdigit() else GPUTarget("hip", arch, 64)
triton.compile(source, target=target, options={"num_stages": int(stages)})
