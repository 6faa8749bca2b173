"""Turns the C++ blocks of each Markdown page into one program, and prints the programs' paths without `.cpp`.

A block that begins with a declaration goes at file scope. The others follow each other in main().
"""

import re
import sys
from pathlib import Path

PRELUDE = """#include <vicinity/vicinity.hpp>
#include <glm/glm.hpp>
#include <cstdio>
#include <string>
#include <vector>
namespace vc = vicinity;
"""
DECLARATIONS = ("#include", "struct", "class", "template", "namespace")


def program_of(page: Path) -> str | None:
    blocks: list[str] = re.findall(r"^```cpp\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    if not blocks:
        return None
    outside = "".join(block for block in blocks if block.startswith(DECLARATIONS))
    inside = "".join(block for block in blocks if not block.startswith(DECLARATIONS))
    return f"{PRELUDE}{outside}int main() {{\n{inside}}}\n"


def main(folder: Path, pages: list[Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for page in pages:
        if program := program_of(page):
            (folder / f"{page.stem}.cpp").write_text(program)
            print(folder / page.stem)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
