"""Kernels whose cache entries differ from one release of Triton to the next."""

import triton
import triton.language as tl


@triton.jit
def halve(value: tl.tensor) -> tl.tensor:
    return value * 0.5


@triton.jit
def gather(table: tl.tensor, out: tl.tensor, n: tl.tensor, block: tl.constexpr) -> None:
    half: tl.constexpr = block // 2
    rows = tl.program_id(0) * 2 * half + tl.arange(0, 4 * half)
    inside = rows < n
    total = tl.zeros((block * 2,), dtype=tl.float32)
    for step in range(0, n, block * 8):
        total += tl.load(table + rows * 32 + step, mask=inside, other=0.0)
    first, second = halve(total), tl.sum(total, axis=0)
    tl.store(
        out + rows,  # A comment with a bracket (and a factor: rows * 7
        first + second,
        mask=inside,
    )


@triton.jit
def product(a: tl.tensor, b: tl.tensor, c: tl.tensor, n: tl.tensor, block: tl.constexpr) -> None:
    lanes = tl.arange(0, block)
    total = tl.zeros((block, block), dtype=tl.float32)
    for start in range(0, n, block):
        left = tl.load(a + lanes[:, None] * n + (start + lanes)[None, :])
        right = tl.load(b + (start + lanes)[:, None] * n + lanes[None, :])
        total += tl.dot(left, right)
    tl.store(c + lanes[:, None] * n + lanes[None, :], total)
