"""Usage: followed.py BEFORE AFTER WHY. Fails unless the advice saved what it promised, within a fifth, and is gone."""

import json
import sys
from pathlib import Path

before, after = (json.loads(Path(path).read_text()) for path in sys.argv[1:3])
why = sys.argv[3]
[cost] = (cost for cost in before["costs"] if why in cost["why"])
saved = before["loadedSize"] - after["loadedSize"]
print("promised", cost["retained"], "saved", saved)
assert not cost.get("atMost")
assert abs(cost["retained"] - saved) <= saved / 5
assert not any(why in cost["why"] for cost in after["costs"])
