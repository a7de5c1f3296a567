"""The releases that admitd knows, and their generated tables."""

import re
from pathlib import Path

TABLES = Path(__file__).resolve().parents[2] / "src/api/release/tables"
RELEASES = sorted(folder.name for folder in TABLES.iterdir())


def blocks(text: str) -> dict[str, str]:
    """Each line with the indented lines after it, by that line."""
    return {block.split("\n")[0]: block for block in re.findall(r"^[^ #\n].*\n(?: .*\n)*", text, re.MULTILINE)}


def whole_table(table: str, releases: list[str]) -> dict[str, str]:
    """The blocks of the last of these releases."""
    whole: dict[str, str] = {}
    for release in releases:
        for head, block in blocks((TABLES / release / f"{table}.txt").read_text()).items():
            if head.startswith("- "):
                del whole[head.removeprefix("- ")]
            else:
                whole[head] = block
    return whole
