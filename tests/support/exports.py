"""The public names of a package, which imports them lazily."""


def exported(package):
    return [getattr(package, name) for name in package.__all__]


def listed_names(root):
    """The public names of each module, according to the checkout at `root`."""
    paragraphs = (root / "tests/public_names.txt").read_text("utf-8").split("\n\n")
    return {module: set(names) for module, *names in map(str.split, paragraphs)}
