"""Loading and calling object code. Nothing here imports xDSL."""

import time

IMPORTED_NS = time.time_ns()  # the cache is not used if the source changes after this
TIMEOUT = 60.0  # by default, the seconds that an op waits for a queue or a mutex
HIDDEN = "%"  # starts the name of a variable that an op keeps for itself, and no node's name
