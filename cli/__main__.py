"""`python -m stratagem.cli`."""

import sys

from . import main

sys.exit(main())
