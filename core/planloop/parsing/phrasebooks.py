"""Phrasebooks, as TOML that people have typed, pasted and saved."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from planloop.errors import Diagnostic, InputError
from planloop.parsing.fences import unfenced
from planloop.parsing.files import normalized
from planloop.parsing.limits import MAX_FILE_BYTES, MAX_PHRASEBOOK_LINE
from planloop.parsing.report import Report, counted, quoted
from planloop.planning.domain import Domain
from planloop.planning.locations import SourceText
from planloop.planning.task import LanguageCode, Phrasebook

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

_TABLES = ("objects", "types", "predicates", "functions", "actions")
_LANGUAGES: Mapping[str, LanguageCode] = {"en": "en", "english": "en", "zh": "zh", "chinese": "zh", "中文": "zh"}
_CHINESE = re.compile("[\u4e00-\u9fff]")
_FULL_WIDTH = str.maketrans("｛｝＝［］＂", '{}=[]"')
_HEADER = re.compile(r"""^[^\S\n]*\[\[?[^\S\n]*["']?([\w-]+)["']?[^\S\n]*\]""", re.MULTILINE)
_KEY = re.compile(r"""^[^\S\n]*["']?([^\s="'#\[]+)["']?[^\S\n]*=""", re.MULTILINE)
_CURLY_VALUE = re.compile(r"""^([^=\n]*=[ \t]*)(?:[“”„‘’](.*)[“”‘’"']|["'](.*)[“”’])([ \t]*(?:#[^"'\n]*)?)$""")
_BLANKS = str.maketrans(dict.fromkeys("\u00a0\u2007\u2009\u202f\u3000\u200b\ufeff", " "))
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_PLACE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")


def parse_phrasebook(text: str, name: str = "phrases.toml") -> Phrasebook:
    """The phrasebook alone. `check` and `parse_task` also compare its placeholders with the domain."""
    phrases, diagnostics = read_phrasebook(text, name, None)
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise InputError.of(diagnostics)
    return phrases


def phrasebook_text(phrases: Phrasebook) -> str:
    """TOML that reads back as the same phrasebook."""
    tables = [] if phrases.language == "en" else [f"language = {_string(phrases.language)}\n"]
    for table in _TABLES:
        entries: Mapping[str, str] = getattr(phrases, table)
        lines = [f"{_key(name)} = {_string(phrase)}\n" for name, phrase in entries.items()]
        if lines:
            tables.append(f"[{table}]\n{''.join(lines)}")
    return "\n".join(tables)


def with_phrase(text: str, table: str, name: str, phrase: str) -> str:
    """A phrasebook's text with one phrase set, or removed if it is blank. Comments and layout stay."""
    document = _editable(text)
    entries = document.setdefault(_key_as_written(document, table), {})
    if phrase.strip():
        entries[_key_as_written(entries, name)] = " ".join(phrase.split()).translate(_FULL_WIDTH)
    else:
        entries.pop(_key_as_written(entries, name), None)
    return document.as_string()


def with_language(text: str, language: LanguageCode) -> str:
    """A phrasebook's text with its language set. Comments and layout stay."""
    document = _editable(text)
    document[_key_as_written(document, "language")] = language
    return document.as_string()


def _editable(text: str) -> "TOMLDocument":
    # Only editing needs tomlkit, which would slow every command's start.
    import tomlkit

    parse_phrasebook(text)
    text = _cleaned(text)
    try:
        return tomlkit.parse(text)
    except ValueError:
        return tomlkit.parse("\n".join(map(_with_straight_quotes, text.split("\n"))))


def _key_as_written(entries: Iterable[str], name: str) -> str:
    return next((key for key in entries if key.lower() == name), name)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _string(name)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def clean_toml(text: str) -> str:
    """Without the code fences and odd spaces that come along when TOML is pasted."""
    return unfenced(normalized(text).translate(_BLANKS), _HEADER)


def _cleaned(text: str) -> str:
    """As `clean_toml`, and with the full-width brackets and signs of Chinese keyboards made plain."""
    return clean_toml(text.translate(_FULL_WIDTH))


def read_phrasebook(text: str, name: str, domain: Domain | None) -> tuple[Phrasebook, tuple[Diagnostic, ...]]:
    report = Report(SourceText(name, _cleaned(text)))
    tables: dict[str, dict[str, str]] = {table: {} for table in _TABLES}
    document, places = _document(report), _places(report.file.text)
    setting_key = _key_as_written(document, "language")
    setting, setting_place = document.pop(setting_key, None), places.get(("", setting_key), 0)
    for title, entries in document.items():
        table = title.lower()
        offset = places.get((title, ""), places.get(("", title), 0))
        if not isinstance(entries, dict):
            report.error(offset, f"{quoted(title)} is in no table. Put it under [objects], [predicates] or [actions].")
        elif table not in tables:
            fix = report.did_you_mean(table, _TABLES, f"The tables are {', '.join(_TABLES)}.")
            report.error(offset, f"A phrasebook has no table {quoted(title)}. {fix}")
        else:
            for key, phrase in entries.items():
                place, entry = places.get((title, key), offset), key.lower()
                if not isinstance(phrase, str):
                    report.error(
                        place, f'The phrase for {quoted(key)} must be text in quotes, as in on = "{{0}} is on {{1}}".'
                    )
                elif not phrase.strip():
                    report.warn(place, f"The phrase for {quoted(key)} is empty, so it is ignored.")
                elif tables[table].setdefault(entry, phrase) != phrase:
                    report.error(place, f"{quoted(entry)} has two phrases, as letter case is ignored. Remove one.")
                elif domain and (arity := _arity(domain, table, entry)) is not None:
                    _check_placeholders(entry, phrase, arity, place, report)
    language = _language(setting, setting_place, tables, report)
    return Phrasebook(**tables, language=language), report.diagnostics


def _language(setting: object, offset: int, tables: Mapping[str, Mapping[str, str]], report: Report) -> LanguageCode:
    if setting is None:
        if any(_CHINESE.search(phrase) for table in ("predicates", "actions") for phrase in tables[table].values()):
            advice = 'For a prompt in Chinese, put language = "zh" on the first line.'
            report.warn(0, f"The phrases look Chinese, but the sentences around them are in English. {advice}")
        return "en"
    language = _LANGUAGES.get(re.split("[-_]", str(setting).strip().lower())[0])
    if language is None:
        report.error(offset, f'There is no language {quoted(str(setting))}. Use "en" for English or "zh" for Chinese.')
    return language or "en"


def _document(report: Report) -> dict[str, object]:
    """The TOML. A faulty line is reported and left out, so that the lines after it are checked too."""
    if len(report.file.text) > MAX_FILE_BYTES:
        report.error(0, f"The file is too large: the size limit is {MAX_FILE_BYTES / 1e6:g} MB.")
        return {}
    lines = report.file.text.split("\n")
    if len(longest := max(lines, key=len)) > MAX_PHRASEBOOK_LINE:
        cause = f"This line is too long: the limit is {MAX_PHRASEBOOK_LINE:,} characters."
        report.error(report.file.text.index(longest), cause)
        return {}
    straightened = False
    while report.errors < 20:
        try:
            return tomllib.loads("\n".join(lines) + "\n")
        except (RecursionError, ValueError) as error:
            place = _PLACE.search(str(error))
            if not place or not place[1] or int(place[1]) > len(lines):
                report.error(len(report.file.text.rstrip()), "This is not valid TOML: a quote or bracket is left open.")
                break
            number = int(place[1]) - 1
            if not straightened and (straight := [_with_straight_quotes(line) for line in lines]) != lines:
                lines, straightened = straight, True
                continue
            offset = sum(len(line) + 1 for line in report.file.text.split("\n")[:number])
            report.error(offset + min(int(place[2]) - 1, len(lines[number])), _fault(str(error)[: place.start()]))
            if not lines[number].strip() or lines[number].lstrip().startswith("["):
                break
            lines[number] = ""
    return {}


def _with_straight_quotes(line: str) -> str:
    """The line with plain quotes around its phrase, in place of the curly ones that word processors make."""
    match = _CURLY_VALUE.match(line)
    return f"{match[1]}{_string(match[2] or match[3] or '')}{match[4]}" if match else line


def _fault(message: str) -> str:
    if message.startswith(("Cannot overwrite", "Cannot declare")):
        return "This name is given twice. Remove one."
    return f'This is not valid TOML ({message[:80]}). Write each entry as name = "phrase", under a [table].'


def _places(text: str) -> dict[tuple[str, str], int]:
    """Where things are written: (table, key) gives the offset of an entry, and (table, "") that of a header."""
    places: dict[tuple[str, str], int] = {}
    table = ""
    for match in sorted((*_HEADER.finditer(text), *_KEY.finditer(text)), key=re.Match.start):
        table, key = (match[1], "") if match.re is _HEADER else (table, match[1])
        places.setdefault((table, key), match.start(1))
    return places


def _arity(domain: Domain, table: str, name: str) -> int | None:
    if table == "actions":
        return len(domain.actions[name].parameters) if name in domain.actions else None
    declared = {"predicates": domain.predicates, "functions": domain.functions}.get(table, {})
    return len(declared[name]) if name in declared else None


def _check_placeholders(name: str, phrase: str, arity: int, offset: int, report: Report) -> None:
    allowed = [str(number) for number in range(arity)]
    used = _PLACEHOLDER.findall(phrase)
    advice = f"Use {', '.join(f'{{{number}}}' for number in allowed)}." if arity else "Remove it."
    if beyond := [each for each in used if each.isascii() and each.isdigit() and each not in allowed]:
        cause = (
            f"{quoted(name)} has {counted(arity, 'argument')}, so {quoted('{' + beyond[0] + '}')} stands for nothing."
        )
        report.error(offset, f"{cause} {advice}")
    elif unused := [number for number in allowed if number not in used]:
        report.warn(
            offset, f"The phrase for {quoted(name)} leaves out {{{unused[0]}}}, so it may be ambiguous. {advice}"
        )
