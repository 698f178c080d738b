"""Where the checkout is."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDERS = sorted(marker.parent for marker in ROOT.glob("*/py.typed"))
"""The folders of source, each of which is a portion of the namespace package."""
