"""Run an R script inside this Python, for builds that have no shared library for R to load.

Start it with `R CMD`, which sets R's environment. reticulate then uses the running interpreter.
"""

import ctypes
import os
import sys
from pathlib import Path

(library,) = Path(os.environ["R_HOME"], "lib").glob("libR.*")
engine = ctypes.PyDLL(str(library), ctypes.RTLD_GLOBAL)
arguments = [b"R", b"--no-echo", b"--no-restore", b"--file=" + os.fsencode(sys.argv[1])]
engine.Rf_initialize_R(len(arguments), (ctypes.c_char_p * len(arguments))(*arguments))
engine.Rf_mainloop()
