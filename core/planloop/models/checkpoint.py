"""Turns a Llama or SmolLM3 checkpoint (its config, tokenizer and safetensors) into a GGUF file for llama.cpp."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from planloop.errors import ModelError

Config = dict[str, Any]
Tensor = NDArray[Any]
Format = gguf.GGMLQuantizationType

_NUMBER_TYPES = {"BF16": ml_dtypes.bfloat16, "F16": np.float16, "F32": np.float32}
# Below this many weights a model is fast anyway, and four bits a weight would damage it badly.
_SMALL_MODEL = 1_000_000_000
_QUANTIZED_BLOCK = 32
_ARCHITECTURES = ("llama", "smollm3")
"""SmolLM3 is Llama with no position embedding in every fourth layer, which llama.cpp knows from the name."""
_SENTENCEPIECE = "sentencepiece"
_BYTE_TOKEN = re.compile(r"<0x[0-9A-F]{2}>")
_WHAT_TO_DO = "choose a repository that holds GGUF files"


def check_convertible(folder: Path) -> None:
    """Raises ModelError unless the checkpoint's small files describe a model that `convert` can handle."""
    config = _read(folder / "config.json")
    if config.get("model_type") not in _ARCHITECTURES:
        kind = config.get("model_type", "unknown")
        raise ModelError(f"Only Llama and SmolLM3 checkpoints can be converted, and this is {kind}: {_WHAT_TO_DO}.")
    is_usual = _rope_kind(config) in ("default", "linear", "llama3") and config.get("no_rope_layer_interval", 4) == 4
    if config.get("quantization_config") or not is_usual:
        raise ModelError(f"This checkpoint's quantization or position scaling cannot be converted: {_WHAT_TO_DO}.")
    _tokenizer_kind(_read(folder / "tokenizer.json"))


def convert(folder: Path, target: Path) -> Iterator[tuple[int, int]]:
    """Writes the GGUF file one tensor at a time, and yields the bytes of the checkpoint done and in all."""
    config = _read(folder / "config.json")
    tensors = dict(_named_tensors(folder, config))
    weights_format = Format.Q8_0 if sum(t.size for t in tensors.values()) < _SMALL_MODEL else Format.Q4_0
    formats = {name: _format_of(name, tensor, weights_format) for name, tensor in tensors.items()}

    writer = gguf.GGUFWriter(target, config["model_type"])
    _add_dimensions(writer, config)
    _add_vocabulary(writer, folder, config["vocab_size"])
    for name, tensor in tensors.items():
        shape = gguf.quant_shape_to_byte_shape(tensor.shape, formats[name])
        writer.add_tensor_info(name, shape, np.dtype(np.uint8), math.prod(shape), raw_dtype=formats[name])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()

    done, total = 0, sum(tensor.nbytes for tensor in tensors.values())
    for name, tensor in tensors.items():
        values = _in_rotary_order(name, np.asarray(tensor, dtype=np.float32), config)
        writer.write_tensor_data(gguf.quantize(values, formats[name]))
        done += tensor.nbytes
        yield done, total
    writer.close()


def _read(path: Path) -> Config:
    config: Config = json.loads(path.read_bytes())
    return config


def _named_tensors(folder: Path, config: Config) -> Iterator[tuple[str, Tensor]]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for path in sorted(folder.glob("*.safetensors")):
        for source_name, tensor in _mapped_tensors(path):
            if source_name.endswith("rotary_emb.inv_freq"):
                continue
            name = names.get_name(source_name, try_suffixes=(".weight", ".bias"))
            if name is None:
                raise ModelError(f"The checkpoint's tensor {source_name} is no part of a Llama model: {_WHAT_TO_DO}.")
            yield name, tensor
    if _rope_kind(config) == "llama3":
        yield "rope_freqs.weight", _llama3_frequency_factors(config)


def _mapped_tensors(path: Path) -> Iterator[tuple[str, Tensor]]:
    """A safetensors file is the length of its JSON index in eight bytes, that index, and then the data."""
    data = np.memmap(path, dtype=np.uint8, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    index = json.loads(data[8:start].tobytes())
    index.pop("__metadata__", None)
    for name, entry in index.items():
        first, last = entry["data_offsets"]
        yield name, data[start + first : start + last].view(_NUMBER_TYPES[entry["dtype"]]).reshape(entry["shape"])


def _format_of(name: str, tensor: Tensor, weights_format: Format) -> Format:
    if tensor.ndim == 1:
        return Format.F32
    if tensor.shape[-1] % _QUANTIZED_BLOCK:
        return Format.F16
    return weights_format if name.startswith("blk.") else Format.Q8_0


def _in_rotary_order(name: str, values: Tensor, config: Config) -> Tensor:
    """Checkpoints rotate row i of a query or key head with the row half a head on; llama.cpp rotates neighbours."""
    if ".attn_q." not in name and ".attn_k." not in name:
        return values
    halves = values.reshape(-1, 2, _head_size(config) // 2, *values.shape[1:])
    return halves.swapaxes(1, 2).reshape(values.shape)


def _add_dimensions(writer: gguf.GGUFWriter, config: Config) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
    writer.add_key_length(_head_size(config))
    writer.add_value_length(_head_size(config))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base(_rope(config)["rope_theta"])
    if _rope_kind(config) == "linear":
        writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
        writer.add_rope_scaling_factor(_rope(config)["factor"])


def _head_size(config: Config) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _rope(config: Config) -> Config:
    """The settings of the rotary position embedding, which checkpoints keep under several names."""
    scaling = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return {"rope_theta": config.get("rope_theta", 10_000.0), **scaling}


def _rope_kind(config: Config) -> str:
    rope = _rope(config)
    return str(rope.get("rope_type") or rope.get("type") or "default")


def _llama3_frequency_factors(config: Config) -> Tensor:
    """Llama 3 divides the low frequencies of its position embedding by `factor`, and the middle ones by less."""
    rope, size = _rope(config), _head_size(config)
    wavelengths = 2 * np.pi * rope["rope_theta"] ** (np.arange(0, size, 2) / size)
    turns = rope["original_max_position_embeddings"] / wavelengths
    kept = np.clip((turns - rope["low_freq_factor"]) / (rope["high_freq_factor"] - rope["low_freq_factor"]), 0, 1)
    return np.asarray(1 / (kept + (1 - kept) / rope["factor"]), dtype=np.float32)


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    """Adds `size` tokens, the rules that merge them, the special tokens and the chat template."""
    tokenizer = _read(folder / "tokenizer.json")
    kind = _tokenizer_kind(tokenizer)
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


def _tokenizer_kind(tokenizer: Config) -> str:
    """llama.cpp's name for the way in which this tokenizer splits text. Raises ModelError for an unknown way."""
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
    raise ModelError(f"This checkpoint's tokenizer cannot be converted: {_WHAT_TO_DO}.")
