"""Other people's logs read into the store, and the store's runs written out.

A log's text becomes records (`records`), whose columns are chosen (`fields`) and read as unjudged runs (`rows`,
`planbench`). Each finds its task (`library`), and is judged (`judging`) and stored (`importer`).
"""

from planloop.importing.exports import csv_bytes, export_csv, export_json, export_jsonl
from planloop.importing.fields import FieldError
from planloop.importing.formats import is_imported, read_log
from planloop.importing.importer import Import, preview
from planloop.importing.judging import pick_candidate
from planloop.importing.library import Library
from planloop.importing.logs import Log, counted, listed
from planloop.importing.report import ImportReport
from planloop.importing.uploads import sort_uploads, unpacked
