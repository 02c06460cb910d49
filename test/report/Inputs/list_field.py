"""Usage: list_field.py REPORT LIST FIELD. Prints each value that the field has in that list."""

import json
import sys
from pathlib import Path

path, name, field = sys.argv[1:]
print(*sorted({str(item[field]) for item in json.loads(Path(path).read_text())[name] if field in item}), sep="\n")
