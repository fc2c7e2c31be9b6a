"""Other people's logs read into the store, and the store's runs written out."""

from planloop.importing.collections import destination_of, imported_collections
from planloop.importing.entries import Log, listed
from planloop.importing.exports import csv_bytes, export_csv, export_json, export_jsonl
from planloop.importing.fields import FIELDS, FieldError
from planloop.importing.formats import LogFile, is_imported, open_log, read_log
from planloop.importing.importer import Import, import_log, preview
from planloop.importing.judging import pick_candidate
from planloop.importing.library import Library
from planloop.importing.report import ImportReport, counted
from planloop.importing.uploads import Uploads, sort_uploads, unpacked

__all__ = [
    "FIELDS",
    "FieldError",
    "Import",
    "ImportReport",
    "Library",
    "Log",
    "LogFile",
    "Uploads",
    "counted",
    "csv_bytes",
    "destination_of",
    "export_csv",
    "export_json",
    "export_jsonl",
    "import_log",
    "imported_collections",
    "is_imported",
    "listed",
    "open_log",
    "pick_candidate",
    "preview",
    "read_log",
    "sort_uploads",
    "unpacked",
]
