from .compare import same_tree as same_tree
from .cursor import Cursor as Cursor
from .preview import preview as preview
from .shapes import has_own as has_own
