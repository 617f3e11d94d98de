"""How many threads work side by side."""

import os

_USABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
WORKERS = min(_USABLE or 1, 8)
