"""Checks that no stage of the engine imports a later one, and that public types differ in name."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENGINE = ROOT / "analysis/engine/src"


def code(file: Path) -> str:
    return re.sub(r"//.*", "", file.read_text())


def crate_imports(file: Path) -> Iterator[str]:
    """The first segment of each path that starts at the crate's root."""
    text = code(file)
    depth = len(file.relative_to(ENGINE).parts) - (file.name == "mod.rs")
    for path in re.finditer(rf"\b(?:crate::|(?:super::){{{depth}}})(\w+|{{[^;]*}})", text):
        yield from re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"::{[^{}]*}", "", path[1]).strip("{}"))


def later_imports() -> Iterator[str]:
    stages = re.findall(r"^//! \| `(\w+)` \|", (ENGINE / "lib.rs").read_text(), re.MULTILINE)
    folders = {path.name for path in ENGINE.iterdir() if path.is_dir()} - {"tests"}
    if folders != set(stages):
        yield f"lib.rs lists the stages {stages}, but the folders are {sorted(folders)}"
    for number, stage in enumerate(stages):
        for file in sorted((ENGINE / stage).rglob("*.rs")):
            for name in sorted(set(crate_imports(file)) - set(stages[: number + 1])):
                yield f"{file.relative_to(ROOT)} imports `{name}`, which is no earlier stage"


def shared_names() -> Iterator[str]:
    files: dict[str, list[str]] = defaultdict(list)
    for sources in [*ROOT.glob("analysis/*/src"), *ROOT.glob("*/src")]:
        for file in sorted(sources.rglob("*.rs")):
            for name in re.findall(
                r"^pub (?:struct|enum|trait|type) (\w+)", code(file), re.MULTILINE
            ):
                files[name].append(str(file.relative_to(ROOT)))
    for name, places in sorted(files.items()):
        if len(places) > 1:
            yield f"`{name}` is a public type in {', '.join(places)}"


if __name__ == "__main__":
    sys.exit("\n".join([*later_imports(), *shared_names()]) or None)
