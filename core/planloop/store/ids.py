"""Ids made from contents, so that what is imported or run again is found in the store."""

import hashlib
import json


def stable_id(*parts: object) -> str:
    """A short digest of the parts. Stores hold these ids, so the way that they are made must never change."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
