#!/usr/bin/env python3
"""measure.py OUT.jsonl: single cp.async requests under ncu. Needs a GPU, nvcc and ncu."""

import csv
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

METRICS = {
    "passes": "memory_l1_wavefronts_shared",
    "sectors": "memory_l2_theoretical_sectors_global",
}
FORMS = [("cg", 16), ("ca", 16), ("ca", 8), ("ca", 4)]
KERNEL = """
__global__ void {cache}{width}(const char* from, Lanes lanes) {{
    __shared__ __align__(1024) char to[32768];
    unsigned address = __cvta_generic_to_shared(to + lanes.shared[threadIdx.x]);
    asm volatile("cp.async.{cache}.shared.global [%0], [%1], {width}; cp.async.wait_all;"
                 :: "r"(address), "l"(from + lanes.global[threadIdx.x]) : "memory");
}}
"""


def offsets(chance: random.Random, width: int) -> list[int]:
    """Rows of a tile: plain, padded, shifted, swizzled or shuffled."""
    run = chance.choice([1, 2, 4, 8, 16, 32])
    pitch = chance.choice([run * width, 128, 256, 512]) + chance.choice([0, 0, 0, 16, 32])
    pitch, start = max(pitch, run * width), chance.choice([0, 0, 0, 16, 32, 64])
    plain = [start + lane // run * pitch + lane % run * width for lane in range(32)]
    changes: list[Callable[[], list[int]]] = [
        lambda: plain,
        lambda: plain,
        lambda: [offset ^ (offset >> 3 & 0x70) for offset in plain],
        lambda: chance.sample(plain, 32),
    ]
    return chance.choices(changes, [4, 4, 3, 1])[0]()


def main() -> None:
    chance = random.Random(1)
    rows, launches = [], ""
    for cache, width in FORMS:
        for _ in range(120 if width == 16 else 40):
            source, target = offsets(chance, width), offsets(chance, width)
            rows.append({"cache": cache, "width": width, "global": source, "shared": target})
            lanes = f"{source}, {target}".replace("[", "{").replace("]", "}")
            launches += f"{cache}{width}<<<1, 32>>>(from, {{{lanes}}});\n"
    with tempfile.TemporaryDirectory() as folder:
        program, binary = Path(folder, "copies.cu"), Path(folder, "copies")
        program.write_text(
            "struct Lanes { int global[32], shared[32]; };"
            + "".join(KERNEL.format(cache=cache, width=width) for cache, width in FORMS)
            + f"int main() {{ char* from; cudaMalloc(&from, 1 << 20);\n{launches}"
            + "return cudaDeviceSynchronize(); }"
        )
        subprocess.run(["nvcc", "-O3", "-arch=sm_90", program, "-o", binary], check=True)
        command = ["ncu", "--csv", "--page", "raw", "--metrics", ",".join(METRICS.values()), binary]
        text = subprocess.check_output([str(word) for word in command], text=True)
    _units, *measured = csv.DictReader(text[text.index('"ID"') :].splitlines())
    with Path(sys.argv[1]).open("w") as out:
        for row, counters in zip(rows, measured, strict=True):
            counts = {name: int(counters[metric].split()[0]) for name, metric in METRICS.items()}
            print(json.dumps(row | counts, separators=(",", ":")), file=out)


if __name__ == "__main__":
    main()
