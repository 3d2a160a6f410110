"""Starts the window: python main.py [FILE]."""

import sys

from dtree_gui.app import main

if __name__ == "__main__":
    sys.exit(main())
