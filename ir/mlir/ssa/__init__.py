"""The handles into a program (`Op`, `Value`, `Block`, `Region`), and the edits that they offer."""
