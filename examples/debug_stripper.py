"""`check_numerics` on an infinity raises an error, unless `debug_stripper` is on."""

import timeit
from functools import partial
from pathlib import Path

import numpy as np

import tfopt

CALLS = 1000


def main() -> None:
    module = tfopt.load(Path(__file__).with_name("check_numerics.mlir"))
    for is_on in (False, True):
        program = tfopt.compile(module, options={"debug_stripper": is_on})
        try:
            outcome = f"returns {program(np.inf)[0]}"
        except tfopt.Error as error:
            outcome = f"raises {error}"
        call = partial(program, np.array(1, np.float32))
        microseconds = timeit.timeit(call, number=CALLS) / CALLS * 1e6
        print(f"debug_stripper={is_on!s:5}  one call {microseconds:5.1f} us  an infinity {outcome}")


if __name__ == "__main__":
    main()
