"""Copies a checkpoint's tokenizer and chat template into a GGUF file."""

import json
import re
from pathlib import Path
from typing import Any

import gguf

from planloop.errors import ModelError

_SENTENCEPIECE = "sentencepiece"
_BYTE_TOKEN = re.compile(r"<0x[0-9A-F]{2}>")


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    """Add `size` tokens, the rules that merge them, the special tokens and the chat template."""
    tokenizer, kind = _read(folder), tokenizer_kind(folder)
    tokens = [f"[unused {number}]" for number in range(size)]
    types = [gguf.TokenType.UNUSED] * size
    for text, number in tokenizer["model"]["vocab"].items():
        is_byte = kind == _SENTENCEPIECE and _BYTE_TOKEN.fullmatch(text)
        tokens[number], types[number] = text, gguf.TokenType.BYTE if is_byte else gguf.TokenType.NORMAL
    for added in tokenizer.get("added_tokens", []):
        if added["id"] < size:
            tokens[added["id"]] = added["content"]
            types[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    if kind == _SENTENCEPIECE:
        # Such a vocabulary lists its pieces in the order in which they merge.
        writer.add_tokenizer_model("llama")
        writer.add_token_scores([-float(number) for number in range(size)])
    else:
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(kind)
    gguf.SpecialVocab(folder, load_merges=kind != _SENTENCEPIECE, n_vocab=size).add_to_gguf(writer, quiet=True)


def _read(folder: Path) -> Any:
    return json.loads((folder / "tokenizer.json").read_bytes())


def tokenizer_kind(folder: Path) -> str:
    """llama.cpp's name for the way in which this tokenizer splits text. Raises ModelError for an unknown way."""
    tokenizer = _read(folder)
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = splitter.get("pretokenizers", [splitter])
    names = [step.get("type") for step in steps]
    if tokenizer["model"].get("type") == "BPE":
        if tokenizer["model"].get("byte_fallback") and "ByteLevel" not in names:
            return _SENTENCEPIECE
        if names == ["Digits", "ByteLevel"]:
            return "smollm"
        if names == ["ByteLevel"]:
            return "gpt-2"
        if names == ["Split", "ByteLevel"] and r"\p{L}+|\p{N}{1,3}|" in steps[0]["pattern"].get("Regex", ""):
            return "llama-bpe"
    raise ModelError("This checkpoint's tokenizer cannot be converted: choose a repository that holds GGUF files.")
