"""`python -m sample DIR` writes the demo's two videos."""

import sys
from pathlib import Path

from sample.scenes import first_aid, fly_over, save

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
save(folder / "composed-fly-over.mp4", fly_over(120), 15)
save(folder / "composed-first-aid.mp4", first_aid(180), 15)
print(f"Composed two videos from a photo of real people, in {folder}")
