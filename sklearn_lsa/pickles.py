"""Refuse pickles whose contents today's classes would misread, and name the remedy."""

from typing import Any

#: The key that marks the state of every pickle made since 0.1.0.
VERSION_KEY = "_sklearn_lsa_pickle_version"
VERSION = 3


class VersionedPickleMixin:
    """Mark an object's pickles, so that one with another layout is never loaded."""

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return {**state, VERSION_KEY: VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if VERSION_KEY not in state:
            raise ValueError(
                "This pickle was made by sklearn-lsa 0.1.0. Open the file with "
                "sklearn_lsa.migrate_pickle(path), and save the result."
            )
        if state[VERSION_KEY] > VERSION:
            raise ValueError(
                f"This pickle has version {state[VERSION_KEY]}, but this release reads "
                f"up to version {VERSION}. Upgrade sklearn-lsa."
            )
        vars(self).update(state)
        del vars(self)[VERSION_KEY]
