"""The ops that use a value or branch to a block: a persistent set of slots.

A few users are a tuple. More are a `UserTrie`, so that a change never copies them all.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

_FEW = 24


class UserTrie:
    """Many users, in a two-level trie of short tuples."""

    __slots__ = ("count", "pages")

    def __init__(self, count: int, pages: dict[int, dict[int, tuple[int, ...]]]) -> None:
        self.count = count
        self.pages = pages

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[int]:
        for page in self.pages.values():
            for leaf in page.values():
                yield from leaf

    def leaf(self, user: int) -> tuple[int, ...]:
        return self.pages.get(user >> 13, {}).get(user >> 7, ())

    def with_leaf(self, user: int, leaf: tuple[int, ...], count: int) -> "UserTrie":
        page = {**self.pages.get(user >> 13, {}), user >> 7: leaf}
        pages = {**self.pages, user >> 13: page}
        if not leaf:
            del page[user >> 7]
            if not page:
                del pages[user >> 13]
        return UserTrie(count, pages)


class Redirected(tuple[int, ...]):
    """No users, because all of them now use the value in slot `to` instead.

    Erasing an op whose results are in this state counts as replacing it.
    """

    to: int


Users: TypeAlias = tuple[int, ...] | UserTrie


def from_slots(users: Sequence[int]) -> Users:
    """The set of `users`, which holds no slot twice."""
    if len(users) <= _FEW:
        return tuple(users)
    pages: dict[int, dict[int, tuple[int, ...]]] = {}
    for user in users:
        page = pages.setdefault(user >> 13, {})
        page[user >> 7] = (*page.get(user >> 7, ()), user)
    return UserTrie(len(users), pages)


def add(users: Users, user: int) -> Users:
    if isinstance(users, tuple):
        if user in users:
            return users
        return (*users, user) if len(users) < _FEW else from_slots((*users, user))
    leaf = users.leaf(user)
    return users if user in leaf else users.with_leaf(user, (*leaf, user), users.count + 1)


def drop(users: Users, user: int) -> Users:
    if users == (user,):
        return ()
    leaf = users if isinstance(users, tuple) else users.leaf(user)
    if user not in leaf:
        return users
    index = leaf.index(user)
    leaf = leaf[:index] + leaf[index + 1 :]
    return leaf if isinstance(users, tuple) else users.with_leaf(user, leaf, users.count - 1)
