"""Running SSA programs, by way of Python source."""
