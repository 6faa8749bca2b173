"""Keeps only the first command for each file in a compilation database."""

import json
import sys
from pathlib import Path

database = Path(sys.argv[1])
commands: list[dict[str, str]] = json.loads(database.read_text())
database.write_text(json.dumps(list({each["file"]: each for each in reversed(commands)}.values())))
