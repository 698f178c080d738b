"""The history of a tree, in a form that two runs can be compared by."""

from stratagem.ir.tree.paths import SharedStep, path_indices


def each_edit(since, until):
    """The edits to a shared node are listed again for each of its places."""
    edits = []
    for step in until.back_to(since):
        where = path_indices(step.where)
        if isinstance(step, SharedStep):
            inner = each_edit(step.since, step.until)
            edits += [(name, where + path[step.source[2] :]) for name, path in inner]
        else:
            edits.append((step.rule, where))
    return edits
