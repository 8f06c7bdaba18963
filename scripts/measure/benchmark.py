"""Measure gpulint's speed and memory as ratios within one run. Use an idle machine.

Sections: file (one file against nvcc and other linters), compiled (the cost of compiled
evidence), project (all of ggml-cuda), scaling (ten times the input), editor (the server),
header (a header with many instances), workspace (many open files) and library (a file on CuTe).
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from editor import Editor, Server
from packages import CANDLE, CUTE_TUTORIAL, CUTLASS, CUTLASS_FLAGS, GGML, REPOSITORY, TOOLS
from timing import Command, Results, measure, median_seconds, peak_megabytes

PROGRAMS = REPOSITORY / "corpus/programs"
TARGET = "sm_90"
# What a linter may end with: nothing found, or findings.
LINTED = (0, 1)
CUBLAS_HEADERS = TOOLS / "cublas/targets" / f"{platform.machine()}-linux/include"
GGML_FLAGS = ["-Iinclude", "-Isrc", f"-I{CUBLAS_HEADERS}"]


@dataclass(frozen=True)
class Bench:
    gpulint: Path
    earlier: Path | None
    scratch: Path
    results: Results
    is_quick: bool

    def amount(self, full: int, quick: int) -> int:
        return quick if self.is_quick else full

    def check(self, *arguments: str | Path) -> Command:
        return [self.gpulint, "check", "--arch", TARGET, *arguments]

    def check_source(self, path: str | Path) -> Command:
        return self.check("--compile", "never", "--no-cache", path)

    def nvcc(self, *arguments: str | Path) -> Command:
        nvcc = (TOOLS / "cuda13/bin/nvcc").resolve()
        flags = ["-cubin", "-std=c++17", "-lineinfo", f"-arch={TARGET}"]
        return [nvcc, *flags, "-o", self.scratch / "out.cubin", *arguments]

    def programs(self) -> list[Path]:
        return sorted(PROGRAMS.glob("*.cu"))[:: self.amount(1, 10)]


def one_file(bench: Bench) -> None:
    """One corpus program, cold, whole process (medians over the programs)"""
    cuda = TOOLS / "cuda13"
    clang = ["-xcuda", "--cuda-host-only"]
    clang += [f"--cuda-path={cuda}", f"-I{cuda}/include/cccl", f"-I{bench.scratch}", "-w"]
    # clang's CUDA wrapper includes this header of cuRAND's, which none of the programs uses.
    (bench.scratch / "curand_mtgp32_kernel.h").touch()
    tidy = ["clang-tidy-22", "--quiet", "--checks=-*,bugprone-*,performance-*"]
    cuxray = [str(TOOLS / "venv/bin/cuxray"), "advise", "--threads", "256"]
    peers: dict[str, Callable[[Path], Command]] = {
        "nvcc -cubin": bench.nvcc,
        "cuxray advise, given that cubin": lambda _: [*cuxray, bench.scratch / "out.cubin"],
        "clang-tidy": lambda file: [*tidy, file, "--", *clang],
        "cppcheck": lambda file: ["cppcheck", "--language=c++", "--enable=performance", file],
    }
    ours = []
    ratios: dict[str, list[float]] = {name: [] for name in peers}
    for file in bench.programs():
        ours.append(median_seconds(bench.check_source(file), PROGRAMS, 5, LINTED))
        for name, command in peers.items():
            ratios[name].append(measure(command(file), PROGRAMS).seconds / ours[-1])
    bench.results.figure("gpulint check --compile never", 1000 * statistics.median(ours), "ms")
    for name, values in ratios.items():
        goal = 50 if name == "nvcc -cubin" else 1
        bench.results.at_least(f"faster than {name}", statistics.median(values), "x", goal)


def compiled(bench: Bench) -> None:
    """Compiled evidence for one corpus program (medians over the programs)"""
    overheads, cold, cached = [], [], []
    for file in bench.programs():
        check = bench.check("--compile", "always", file)
        nvcc = measure(bench.nvcc(file), PROGRAMS).seconds
        first = measure(check, PROGRAMS, LINTED)
        overheads.append((first.own_cpu + first.children_cpu) / first.children_cpu)
        cold.append(first.seconds / nvcc)
        cached.append(nvcc / median_seconds(check, PROGRAMS, 5, LINTED))
    results, median = bench.results, statistics.median
    results.at_most("cold, processor time over the vendor tools' own", median(overheads), "x", 1.25)
    results.figure("cold, time over nvcc -cubin alone", median(cold), "x")
    results.at_least("cached, faster than nvcc -cubin", median(cached), "x", 20)


def project(bench: Bench) -> None:
    """All of ggml-cuda, from source"""
    root, check, results = GGML.root(), bench.check_source(GGML.linted), bench.results
    nvcc = measure(bench.nvcc(*GGML_FLAGS, f"{GGML.linted}/norm.cu"), root).seconds
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))]
    one, two = (
        median_seconds(
            ["taskset", "-c", ",".join(chosen), *check], root, bench.amount(3, 1), LINTED
        )
        for chosen in (cores[:1], cores[:2])
    )
    results.figure("on two cores", two, "s")
    results.at_most("time over nvcc -cubin on its norm.cu alone", two / nvcc, "x", 1)
    results.at_least("two cores over one", one / two, "x", 1.7)
    results.at_most("peak memory", peak_megabytes(check, root, LINTED), "MB", 500)


def generated_kernel(number: int, statements: int) -> str:
    """A launched kernel that differs from every other, so that no result can be reused."""
    body = "".join(
        f"    sum += in[row * n + threadIdx.x + {32 * (number + step)}] * {step + 1}.5f;\n"
        for step in range(statements)
    )
    return (
        f"__global__ void sum{number}(const float *in, float *out, int n) {{\n"
        f"    int row = blockIdx.x;\n    float sum = 0;\n{body}"
        f"    out[row * n + threadIdx.x] = sum;\n}}\n"
        f"void run{number}(const float *in, float *out, int n) {{\n"
        f"    sum{number}<<<n, 256>>>(in, out, n);\n}}\n"
    )


def generated_cost(bench: Bench, files: int, kernels: int, statements: int) -> tuple[float, float]:
    """The seconds and megabytes that a generated project takes."""
    folder = Path(tempfile.mkdtemp(dir=bench.scratch))
    for file in range(files):
        numbers = range(file * kernels, (file + 1) * kernels)
        text = "".join(generated_kernel(number, statements) for number in numbers)
        (folder / f"file{file}.cu").write_text(text)
    check = bench.check_source(".")
    run = subprocess.run([*check, "--format=json"], cwd=folder, capture_output=True, check=False)
    if json.loads(run.stdout)["coverage"]["whole"] != files * kernels:
        sys.exit(
            f"not all of {files} x {kernels} kernels of {statements} lines were analysed whole"
        )
    seconds = median_seconds(check, folder, bench.amount(5, 1), LINTED)
    return seconds, peak_megabytes(check, folder, LINTED)


def scaling(bench: Bench) -> None:
    """Ten times the input"""
    small = bench.amount(100, 10)
    sizes: dict[str, Callable[[int], tuple[int, int, int]]] = {
        "files": lambda size: (size, 2, 10),
        "kernels in a file": lambda size: (1, size, 10),
        "statements in a kernel": lambda size: (1, 2, size),
    }
    for name, size in sizes.items():
        before, after = (generated_cost(bench, *size(count)) for count in (small, 10 * small))
        for index, measure_name in enumerate(("time", "memory")):
            label = f"{small} to {10 * small} {name}: {measure_name}"
            bench.results.at_most(label, after[index] / before[index], "x", 12)


def percentile_95(samples: Iterable[float]) -> float:
    return statistics.quantiles(samples, n=20, method="inclusive")[-1]


def latency(bench: Bench, root: Path, name: str, flags: list[str]) -> None:
    nvcc = measure(bench.nvcc(*flags, name), root).seconds
    for mode in ("never", "auto"):
        server = Server(bench.gpulint, root, {"compile": mode, "targets": [TARGET]})
        session = Editor(server, root / name)
        samples = []
        for seconds in session.keystrokes(bench.amount(200 if mode == "never" else 60, 5)):
            samples.append(seconds)
            # A compile starts once typing pauses, so the next key waits for one.
            deadline = time.monotonic() + 30
            time.sleep(0.2 if mode == "auto" else 0)
            while mode == "auto" and not server.is_compiling():
                if time.monotonic() > deadline:
                    sys.exit(f"the server started no compiler for {name}")
                time.sleep(0.05)
        server.stop()
        p95 = percentile_95(samples)
        label = f"{Path(name).name}{', while compiling' if mode == 'auto' else ''}"
        bench.results.figure(f"{label}: p95", 1000 * p95, "ms")
        bench.results.at_least(f"{label}: faster than nvcc -cubin", nvcc / p95, "x", 100)


def editor(bench: Bench) -> None:
    """From a keystroke inside a kernel to its diagnostics, through the server"""
    latency(bench, CANDLE.root(), "mmvq_gguf.cu", [])
    if not bench.is_quick:
        latency(bench, CANDLE.root(), "quantized.cu", [])
        latency(bench, GGML.root(), f"{GGML.linted}/mmvq.cu", GGML_FLAGS)

    edits = bench.amount(10_000, 200)
    server = Server(bench.gpulint, PROGRAMS, {"compile": "never"})
    session = Editor(server, PROGRAMS / "sgemm.cu")
    sizes = [server.resident_megabytes() for _ in session.keystrokes(edits)]
    server.stop()
    early = sizes[edits // 10]
    bench.results.figure(f"memory after {edits // 10} edits", early, "MB")
    bench.results.at_most(f"memory after {edits} edits, over that", sizes[-1] / early, "x", 1.2)


def header_seconds(bench: Bench, gpulint: Path) -> dict[str, float]:
    """The processor time for the first diagnostics of mmq.cuh, and for a keystroke in it."""
    root, keys, seconds = GGML.root(), bench.amount(16, 2), {}
    places = {
        "a keystroke in a class": r"struct ggml_cuda_mmq_config \{\n",
        "a keystroke in a method": r"struct ggml_cuda_mmq_config \{[^}]*\}[^{]*\{\n",
    }
    for name, place in places.items():
        server = Server(gpulint, root, {"compile": "never", "targets": [TARGET]})
        session = Editor(server, root / GGML.linted / "mmq.cuh", place)
        seconds["first diagnostics"] = server.settled_seconds()
        list(session.keystrokes(keys, "int typed{0} = {0};"))
        seconds[name] = (server.settled_seconds() - seconds["first diagnostics"]) / keys
        server.stop()
    return seconds


def header(bench: Bench) -> None:
    """ggml's mmq.cuh, a header with hundreds of instances, in processor time"""
    earlier = header_seconds(bench, bench.earlier) if bench.earlier else {}
    for name, seconds in header_seconds(bench, bench.gpulint).items():
        bench.results.figure(name, seconds, "s")
        if earlier:
            bench.results.at_least(
                f"{name}: faster than --earlier", earlier[name] / seconds, "x", 4
            )


def workspace(bench: Bench) -> None:
    """An edit in a small file of ggml-cuda, with other files open, in processor time"""
    root, results, keys = GGML.root(), bench.results, bench.amount(20, 3)
    small = root / GGML.linted / "scale.cu"
    others = [file for file in sorted(small.parent.glob("*.cu*")) if file != small]
    others = others[: bench.amount(99, 5)]
    server = Server(bench.gpulint, root, {"compile": "never", "targets": [TARGET]})
    session = Editor(server, small)

    def edit_seconds(code: str) -> float:
        # The server looks at other files only once typing pauses.
        times = [server.settled_seconds()]
        times += (server.settled_seconds() for _ in session.keystrokes(keys, code))
        return (times[-1] - times[0]) / keys

    alone, memory_alone = edit_seconds("int one{0} = {0};"), server.resident_megabytes()
    for file in others:
        server.open(file, file.read_text())
    among_many = edit_seconds("int many{0} = {0};")
    results.figure("with one file open", 1000 * alone, "ms")
    results.at_most(f"with {len(others) + 1} open, over that", among_many / alone, "x", 2)
    results.figure("memory with one file open", memory_alone, "MB")
    results.figure("memory with all open", server.resident_megabytes(), "MB")
    for file in others:
        server.close(file)
    time.sleep(3)  # The server lets go of their results once the editor is quiet.
    server.settled_seconds()
    results.figure("memory after the others are closed", server.resident_megabytes(), "MB")
    server.stop()


def library(bench: Bench) -> None:
    """sgemm_sm80.cu of CuTe's tutorial, from source"""
    file, results = (CUTE_TUTORIAL / "sgemm_sm80.cu").resolve(), bench.results
    root = CUTLASS.resolve()
    check = [*bench.check_source(file), *CUTLASS_FLAGS]
    run = subprocess.run([*check, "--format=json"], cwd=root, capture_output=True, check=False)
    coverage = json.loads(run.stdout)["coverage"]
    if not 0 < coverage["whole"] == coverage["kernels"]:
        sys.exit(f"{file.name} was not analysed whole")
    nvcc = measure(bench.nvcc(*CUTLASS_FLAGS, "--expt-relaxed-constexpr", file), root).seconds
    cold = median_seconds(check, root, bench.amount(5, 1), LINTED)
    results.figure("nvcc -cubin", nvcc, "s")
    results.figure("cold check", 1000 * cold, "ms")
    results.at_least("cold check: faster than nvcc -cubin", nvcc / cold, "x", 30)

    includes = [flag.removeprefix("-I") for flag in CUTLASS_FLAGS]
    options = {"compile": "never", "targets": [TARGET], "includes": includes}
    server = Server(bench.gpulint, root, options)
    session, keys = Editor(server, file), bench.amount(100, 5)
    in_kernel = percentile_95(session.keystrokes(keys))
    in_comment = percentile_95(session.comment_keystrokes(keys))
    megabytes = server.resident_megabytes()
    server.stop()
    for place, p95 in (("the kernel", in_kernel), ("a comment", in_comment)):
        results.figure(f"keystroke in {place}: p95", 1000 * p95, "ms")
        results.at_least(f"keystroke in {place}: faster than nvcc -cubin", nvcc / p95, "x", 100)
    results.figure("the server's memory", megabytes, "MB")


SECTIONS = {
    "file": one_file,
    "compiled": compiled,
    "project": project,
    "scaling": scaling,
    "editor": editor,
    "header": header,
    "workspace": workspace,
    "library": library,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--gpulint", type=Path, required=True, help="the binary to measure")
    parser.add_argument("--earlier", type=Path, help="a build of 235b4af, for the header section")
    parser.add_argument("--only", choices=SECTIONS, action="append", help="run only this section")
    parser.add_argument("--quick", action="store_true", help="small samples, to try the set-up")
    arguments = parser.parse_args()

    results = Results()
    print(
        f"{platform.machine()}, {len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}"
    )
    with tempfile.TemporaryDirectory() as scratch:
        toolkit = (TOOLS / "cuda13").resolve()
        # Every cache starts empty, and cuxray uses our toolkit instead of downloading one.
        os.environ.update(
            CUDA_HOME=str(toolkit),
            CPATH=str(CUBLAS_HEADERS),
            XDG_CACHE_HOME=scratch,
            GPULINT_CACHE_DIR=f"{scratch}/gpulint",
            CUXRAY_TOOLCHAIN=str(toolkit / "bin"),
            CUXRAY_NO_FETCH="1",
        )
        earlier = arguments.earlier and arguments.earlier.resolve()
        bench = Bench(arguments.gpulint.resolve(), earlier, Path(scratch), results, arguments.quick)
        for name in arguments.only or SECTIONS:
            print(f"\n{SECTIONS[name].__doc__}", flush=True)
            SECTIONS[name](bench)
    if results.missed:
        sys.exit(f"\nMissed: {'; '.join(results.missed)}")


if __name__ == "__main__":
    main()
