"""`python -m abduce` is the `abduce` command."""

import os
import sys

from abduce import _core

sys.exit(_core.run_command_line([os.fsencode(word) for word in sys.argv]))
