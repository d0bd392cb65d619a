"""`python -m doctools [PAGE...]` rewrites what is stale in these pages, or in all."""

import sys
from pathlib import Path

from doctools.pages import GENERATED, ROOT, current

for page in [Path(name).resolve() for name in sys.argv[1:]] or GENERATED:
    for path, text in current(page).items():
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")
            print(f"rewrote {path.relative_to(ROOT)}")
