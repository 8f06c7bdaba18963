#!/usr/bin/env python3
"""measure.py OUT.json: runs benchmarks.cu under Nsight Compute, and records each kernel's counters.

Needs a GPU, nvcc and ncu. Caches are cold and clocks are free, as for the timed kernels.
"""

import csv
import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

COUNTERS = {
    "nanoseconds": "gpu__time_duration.sum",
    "cycles": "gpc__cycles_elapsed.max",
    "instructions": "smsp__inst_executed.sum",
    "sfu": "smsp__inst_executed_pipe_xu.sum",
    "fp64": "smsp__inst_executed_pipe_fp64.sum",
    "dram_read": "dram__bytes_read.sum",
    "dram_written": "dram__bytes_write.sum",
    "l2_sectors": "lts__t_sectors_srcunit_tex.sum",
    "l2_requests": "lts__t_requests_srcunit_tex.sum",
}


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    source = Path(__file__).with_name("benchmarks.cu")
    with tempfile.TemporaryDirectory() as work:
        program, report = Path(work, "benchmarks"), Path(work, "report.ncu-rep")
        flags = ["-std=c++20", "-O3", "-arch=native", "--extended-lambda"]
        output("nvcc", *flags, source, "-o", program)
        metrics = ",".join(COUNTERS.values())
        log = output("ncu", "--clock-control", "none", "--metrics", metrics, "-o", report, program)
        table = output("ncu", "-i", report, "--csv", "--page", "raw", "--print-units", "base")
        on_host = [line.split() for line in output(program, "host").splitlines()]
    names = [line.split()[1] for line in log.splitlines() if line.startswith("benchmark ")]
    _units, *rows = csv.DictReader(io.StringIO(table))
    lines = [f'  "{name}": {{"nanoseconds": {time}}}' for name, time in on_host]
    for name, row in zip(names, rows, strict=True):
        counts = {key: round(float(row[it].replace(",", ""))) for key, it in COUNTERS.items()}
        lines.append(f"  {json.dumps(name)}: {json.dumps(counts)}")
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
