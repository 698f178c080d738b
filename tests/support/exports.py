"""The public names of a package, which imports them lazily."""


def exported(package):
    return [getattr(package, name) for name in package.__all__]
