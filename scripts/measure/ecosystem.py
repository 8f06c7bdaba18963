"""Lint real projects from source alone, and compare the findings with those in corpus/ecosystem/.

The whole output for each package is left in target/ecosystem/, to be read.
"""

import argparse
import difflib
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from agreement import compare
from packages import CANDLE, GGML, PACKAGES, REPOSITORY, TOOLS, Package

RECORD = REPOSITORY / "corpus/ecosystem"
FINDINGS = REPOSITORY / "target/ecosystem"
COVERAGE = ("files", "kernels", "whole", "launched")
SECONDS_ALLOWED = 1800
SECONDS_TO_COMPILE = 45


def lint(gpulint: Path, package: Package) -> list[str]:
    """A package's coverage, and a line for each finding. None of them quotes its source."""
    command = [str(gpulint), "check", "--compile", "never", "--format", "json", package.linted]
    root = package.root()
    started = time.monotonic()
    run = subprocess.run(
        command, cwd=root, capture_output=True, text=True, timeout=SECONDS_ALLOWED, check=False
    )
    if run.returncode not in (0, 1, 2) or not run.stdout:
        sys.exit(f"{package.name}: gpulint ended with status {run.returncode}\n{run.stderr}")
    print(f"{package.name} {package.version}: {time.monotonic() - started:.1f} s")
    FINDINGS.mkdir(parents=True, exist_ok=True)
    (FINDINGS / f"{package.name}.json").write_text(run.stdout)

    result = json.loads(run.stdout)
    counts = [f"{name}: {result['coverage'][name]}" for name in COVERAGE]
    findings = [
        "{file}:{line}:{column}: {severity}[{rule}]".format_map(each)
        for each in result["diagnostics"]
    ]
    return [*counts, f"failed inputs: {len(result['errors'])}", *findings]


def compare_with_nvcc(gpulint: Path, package: Package) -> None:
    command = ["timeout", str(SECONDS_TO_COMPILE), str(gpulint), "report"]
    command += ["--nvcc", str(TOOLS / "cuda13")]
    command += ["-I", str(TOOLS / "cublas/targets/x86_64-linux/include")]
    found = compare(command, package.small_sources())
    errors, agreeing = found.register_errors, found.lines - len(found.differences)
    print(f"{package.name} {package.version}: {found.files} files, {len(errors)} instances")
    print(f"  source and PTX agree on {agreeing} of {found.lines} lines")
    print(f"  median error of the register estimate {statistics.median(errors):.1%}")


def main() -> None:
    names = [package.name for package in PACKAGES]
    parser = argparse.ArgumentParser(prog="scripts/ecosystem", description=__doc__)
    parser.add_argument("--gpulint", type=Path, required=True, help="the binary to run")
    parser.add_argument("--only", choices=names, action="append", help="lint only this package")
    parser.add_argument("--record", action="store_true", help="accept the findings of this run")
    parser.add_argument(
        "--against-nvcc",
        action="store_true",
        help="compare the source analysis with the compiled one instead",
    )
    arguments = parser.parse_args()
    gpulint = arguments.gpulint.resolve()
    chosen = [package for package in PACKAGES if package.name in (arguments.only or names)]
    if arguments.against_nvcc:
        subprocess.run([REPOSITORY / "scripts/install-tools", "cuda13", "peers"], check=True)
        for package in chosen:
            if package in (GGML, CANDLE):
                compare_with_nvcc(gpulint, package)
        return

    has_changed = False
    for package in chosen:
        record, lines = RECORD / f"{package.name}.txt", lint(gpulint, package)
        if arguments.record:
            record.write_text("".join(f"{line}\n" for line in lines))
        for change in difflib.unified_diff(
            record.read_text().splitlines(), lines, n=0, lineterm=""
        ):
            has_changed = True
            if change.startswith(("+", "-")) and not change.startswith(("+++", "---")):
                print(f"  {change}")
    if has_changed:
        sys.exit("The findings changed. Read target/ecosystem/, and accept them with --record.")


if __name__ == "__main__":
    main()
