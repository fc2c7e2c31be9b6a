"""The SQLite store of runs, task documents and drafts, and the lab's queries on it."""

from planloop.store.annotations import Annotation
from planloop.store.calls import CallJournal
from planloop.store.cases import kind_of
from planloop.store.classes import ClassTable, Mark
from planloop.store.database import StoreError
from planloop.store.documents import TASK_PARTS, DocumentSummary, TaskDocument, Version, texts_of
from planloop.store.filters import BLANK, CHART_FACETS, RUN_FACETS, UNANALYSED, CaseFilter
from planloop.store.lab import CaseKey, CaseRow, Lab, Survey
from planloop.store.store import LOCAL_OWNER, RunSummary, Store
from planloop.store.texts import in_natural_order, stable_id, storable
