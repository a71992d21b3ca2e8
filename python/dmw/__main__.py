"""``python -m dmw`` is the ``dmw`` command."""

import sys

from dmw.cli import main

if __name__ == "__main__":
    sys.exit(main())
