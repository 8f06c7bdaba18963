"""Compare what the source analysis says of kernels with what nvcc's output says.

`scripts/ecosystem --against-nvcc` measures real packages with this. The tests run it on the corpus:

    agreement.py GPULINT FILE...    prints the Agreement as JSON
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

TOLERANCE = 1.15
"""The factor by which sampling other loop trips and blocks can change a cost."""

Json = dict[str, Any]


@dataclass
class Agreement:
    files: int = 0
    register_errors: list[float] = field(default_factory=list)
    """The relative error of the estimate, for each instance."""
    lines: int = 0
    """The lines that have a cost from both."""
    differences: list[str] = field(default_factory=list)
    """Those of them on which the two disagree."""
    failures: list[str] = field(default_factory=list)
    """Why files were left out."""

    def add(self, estimated: Json, compiled: Json) -> None:
        registers = compiled["registers"]
        self.register_errors.append(abs(estimated["registers"] - registers) / registers)
        from_source, from_ptx = ratios(estimated, "source"), ratios(compiled, "compiled")
        for line in sorted(from_source.keys() & from_ptx.keys()):
            source, ptx = from_source[line], from_ptx[line]
            self.lines += 1
            if max(source, ptx) > TOLERANCE * min(source, ptx):
                figures = f"{source:.2f} from source, {ptx:.2f} from PTX"
                self.differences.append(f"{compiled['name']} {line}: {figures}")


def ratios(kernel: Json, evidence: str) -> dict[str, float]:
    """The worst ratio of cost to ideal for each line, variable and operation."""
    worst: dict[str, float] = {}
    for access in kernel["accesses"]:
        if access["cost"] is not None and access["evidence"] == evidence:
            parts = ("file", "line", "kernel_line", "space", "op", "name")
            key = str([access[part] for part in parts])
            worst[key] = max(worst.get(key, 0), access["cost"] / access["ideal"])
    return worst


def report(command: Sequence[str], source: Path, mode: str) -> dict[str, Json]:
    """Each instance and block shape of one file."""
    options = ["--format", "json", "--compile", mode, source.name]
    run = subprocess.run(
        [*command, *options], cwd=source.parent, capture_output=True, text=True, check=True
    )
    kernels = json.loads(run.stdout)["kernels"]
    return {str([k["name"], k["line"], k["template_arguments"], k["block"]]): k for k in kernels}


def pairs(command: Sequence[str], source: Path) -> list[tuple[Json, Json]]:
    """The estimated and the compiled report of each instance that has both."""
    compiled, estimated = report(command, source, "always"), report(command, source, "never")
    both = ((estimated[key], kernel) for key, kernel in compiled.items() if key in estimated)
    return [pair for pair in both if pair[1]["evidence"] == "compiled"]


def compare(command: Sequence[str], sources: Sequence[Path]) -> Agreement:
    """`command` starts `gpulint report`, with the target and any options that the sources need."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [pool.submit(pairs, command, source) for source in sources]
    agreement = Agreement()
    for job in jobs:
        try:
            instances = job.result()
        except subprocess.CalledProcessError as error:
            agreement.failures.append(f"{error}\n{error.stderr}")
            continue
        agreement.files += bool(instances)
        for estimated, compiled in instances:
            agreement.add(estimated, compiled)
    return agreement


if __name__ == "__main__":
    gpulint, *files = sys.argv[1:]
    found = compare([gpulint, "report", "--arch", "sm_90"], [Path(file) for file in files])
    print(json.dumps(asdict(found)))
