"""How a program is stored: immutable versions of one table of nodes, which have no handles."""
