"""Other people's logs read into the store, and the store's runs written out."""

from planloop.importing.entries import Log, listed
from planloop.importing.exports import csv_bytes, export_csv, export_json, export_jsonl
from planloop.importing.fields import FieldError
from planloop.importing.formats import is_imported, read_log
from planloop.importing.importer import Import, import_log, preview
from planloop.importing.judging import pick_candidate
from planloop.importing.library import Library
from planloop.importing.report import ImportReport, counted
from planloop.importing.uploads import sort_uploads, unpacked
