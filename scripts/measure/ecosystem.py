"""Lint real projects from source alone, and compare the counts with corpus/ecosystem.json.

The findings of each package are left in target/ecosystem/, to be read or compared between builds.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from agreement import compare
from packages import CANDLE, GGML, PACKAGES, REPOSITORY, TOOLS, Package

RECORD = REPOSITORY / "corpus/ecosystem.json"
FINDINGS = REPOSITORY / "target/ecosystem"
SECONDS_ALLOWED = 1800
SECONDS_TO_COMPILE = 45

Counts = dict[str, int]


def lint(gpulint: Path, package: Package) -> Counts:
    """Count the kernels of a package, and its findings by severity and rule."""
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
    coverage = {
        name: result["coverage"][name] for name in ("files", "kernels", "whole", "launched")
    }
    findings = Counter(f"{each['severity']}[{each['rule']}]" for each in result["diagnostics"])
    return coverage | {"failed inputs": len(result["errors"])} | dict(sorted(findings.items()))


def show(counts: Counts, recorded: Counts) -> None:
    for name in counts | recorded:
        now, before = counts.get(name, 0), recorded.get(name, 0)
        is_share = name in ("whole", "launched") and counts["kernels"] > 0
        share = f"  {now / counts['kernels']:.0%}" if is_share else ""
        change = f"  CHANGED from {before}" if now != before else ""
        print(f"  {name:40}{now:6}{share}{change}")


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
    parser.add_argument("--record", action="store_true", help="accept the counts of this run")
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

    before: dict[str, Counts] = json.loads(RECORD.read_text())
    after = dict(before)
    for package in chosen:
        after[package.name] = lint(gpulint, package)
        show(after[package.name], before.get(package.name, {}))
    if arguments.record:
        RECORD.write_text(json.dumps(after, indent=2) + "\n")
    elif after != before:
        sys.exit("The counts changed. Read target/ecosystem/, and accept them with --record.")


if __name__ == "__main__":
    main()
