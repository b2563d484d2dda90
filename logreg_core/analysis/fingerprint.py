"""Recognise a table by its contents."""

import hashlib
import json

import numpy as np

from logreg_core.data.table import Table
from logreg_core.memo import per_object


@per_object
def fingerprint(table: Table) -> str:
    digest = hashlib.sha256()
    for column in table.columns.values():
        digest.update(json.dumps([column.name, column.kind, column.levels]).encode())
        digest.update(np.ascontiguousarray(column.values).data)
    return digest.hexdigest()[:20]
