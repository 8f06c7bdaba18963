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

from agreement import Agreement, compare
from packages import (
    CANDLE,
    CUTE_TUTORIAL,
    CUTLASS_FLAGS,
    GGML,
    PACKAGES,
    REPOSITORY,
    TOOLS,
    Package,
)

RECORD = REPOSITORY / "corpus/ecosystem"
FINDINGS = REPOSITORY / "target/ecosystem"
COVERAGE = ("files", "kernels", "whole", "launched")
SECONDS_ALLOWED = 1800
SECONDS_TO_COMPILE = 45
TUTORIAL = "cute-tutorial"
TUTORIAL_AGREEMENT = 0.95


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


def print_agreement(title: str, found: Agreement) -> None:
    errors, agreeing = found.register_errors, found.lines - len(found.differences)
    if not errors:
        sys.exit("\n".join([f"{title}: nothing was compiled", *found.failures]))
    print(f"{title}: {found.files} files, {len(errors)} instances")
    print(f"  source and PTX agree on {agreeing} of {found.lines} lines")
    print(f"  median error of the register estimate {statistics.median(errors):.1%}")
    for difference in found.differences:
        print(f"  {difference}")


def report_command(gpulint: Path, target: str) -> list[str]:
    return [str(gpulint), "report", "--arch", target, "--nvcc", str(TOOLS / "cuda13")]


def compare_with_nvcc(gpulint: Path, package: Package) -> None:
    command = ["timeout", str(SECONDS_TO_COMPILE), *report_command(gpulint, "sm_90")]
    command += ["-I", str(TOOLS / "cublas/targets/x86_64-linux/include")]
    print_agreement(f"{package.name} {package.version}", compare(command, package.small_sources()))


def compare_tutorial_with_nvcc(gpulint: Path) -> None:
    """CuTe's tutorial without its Blackwell part. Every file must compile."""
    sources = sorted([*CUTE_TUTORIAL.glob("*.cu"), *CUTE_TUTORIAL.glob("hopper/*.cu")])
    found = compare([*report_command(gpulint, "sm_90a"), *CUTLASS_FLAGS], sources)
    print_agreement(TUTORIAL, found)
    if found.failures:
        sys.exit("\n".join(found.failures))
    if len(found.differences) > (1 - TUTORIAL_AGREEMENT) * found.lines:
        sys.exit(f"Missed: agreement on {TUTORIAL_AGREEMENT:.0%} of the tutorial's lines")


def main() -> None:
    names = [*(package.name for package in PACKAGES), TUTORIAL]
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
        install = REPOSITORY / "scripts/install-tools"
        for package in chosen:
            if package in (GGML, CANDLE):
                subprocess.run([install, "cuda13", "peers"], check=True)
                compare_with_nvcc(gpulint, package)
        if TUTORIAL in (arguments.only or names):
            subprocess.run([install, "cuda13", "cutlass"], check=True)
            compare_tutorial_with_nvcc(gpulint)
        return
    if TUTORIAL in (arguments.only or ()):
        parser.error(f"{TUTORIAL} needs --against-nvcc")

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
