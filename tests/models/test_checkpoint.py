"""Small made-up checkpoints, of the kinds that SmolLM2 does not cover, convert and run in llama.cpp."""

import json
import math

import gguf
import numpy as np
import pytest

from planloop.models import Message, ModelError, Request, open_model
from planloop.models.checkpoint import check_convertible, convert

TOKENS = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), "▁o", "▁ok", "▁", "o", "k"]
SENTENCEPIECE = {
    "model": {"type": "BPE", "byte_fallback": True, "vocab": {text: number for number, text in enumerate(TOKENS)}},
    "added_tokens": [{"id": number, "content": TOKENS[number], "special": True} for number in range(3)],
}
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 128,
}
CONFIG = {
    "model_type": "llama",
    "vocab_size": 270,
    "hidden_size": 64,
    "intermediate_size": 48,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "max_position_embeddings": 512,
    "rms_norm_eps": 1e-5,
    "rope_scaling": LLAMA3_ROPE,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
LAYER = {
    "input_layernorm": (64,),
    "post_attention_layernorm": (64,),
    "self_attn.q_proj": (64, 64),
    "self_attn.k_proj": (32, 64),
    "self_attn.v_proj": (32, 64),
    "self_attn.o_proj": (64, 64),
    "mlp.gate_proj": (48, 64),
    "mlp.up_proj": (48, 64),
    "mlp.down_proj": (64, 48),
}
SHAPES = {"embed_tokens": (270, 64), "norm": (64,), **{f"layers.0.{name}": shape for name, shape in LAYER.items()}}


def write_checkpoint(folder, config=CONFIG, tokenizer=SENTENCEPIECE):
    """Every row of every tensor holds its own number, in hundredths."""
    index, data = {}, b""
    for name, shape in SHAPES.items():
        values = np.repeat(np.arange(shape[0]) / 100, math.prod(shape[1:])).astype(np.float16).tobytes()
        offsets = [len(data), len(data) + len(values)]
        index[f"model.{name}.weight"] = {"dtype": "F16", "shape": shape, "data_offsets": offsets}
        data += values
    header = json.dumps(index).encode()
    (folder / "model.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + data)
    template = {"chat_template": "{% for message in messages %}{{ message['content'] }}{% endfor %}"}
    for name, content in {"config": config, "tokenizer": tokenizer, "tokenizer_config": template}.items():
        (folder / f"{name}.json").write_text(json.dumps(content))


@pytest.fixture
def converted(tmp_path):
    write_checkpoint(tmp_path)
    check_convertible(tmp_path)
    list(convert(tmp_path, tmp_path / "made-up.gguf"))
    return tmp_path / "made-up.gguf"


def test_rotated_rows_become_neighbours_and_long_waves_are_slowed(converted):
    tensors = {t.name: gguf.dequantize(t.data, t.tensor_type) for t in gguf.GGUFReader(converted).tensors}
    rows = {name: np.rint(tensors[f"blk.0.attn_{name}.weight"][:, 0] * 100).tolist() for name in "qkv"}
    assert rows["k"][:4] == rows["q"][:4] == [0, 16, 1, 17]
    assert rows["q"][32:36] == [32, 48, 33, 49]
    assert rows["v"] == list(range(32))
    factors = tensors["rope_freqs.weight"].tolist()
    assert (factors[0], factors[-1], sorted(factors)) == (1, 8, factors)


@pytest.mark.llama
def test_llama_cpp_runs_the_result_within_its_own_context(converted):
    model = open_model(f"local:{converted}")
    try:
        completion = model.complete(Request((Message("user", "ok ok ok"),), grammar='root ::= "ok"'))
    finally:
        model.stop()
    assert (completion.text, completion.prompt_tokens, model.context_tokens) == ("ok", 4, 512)


@pytest.mark.parametrize(
    "change",
    [
        {"config": {**CONFIG, "rope_scaling": {"type": "yarn"}}},
        {"config": {**CONFIG, "quantization_config": {"bits": 4}}},
        {"tokenizer": {"model": {"type": "WordPiece"}}},
    ],
)
def test_what_would_convert_wrongly_is_refused(tmp_path, change):
    write_checkpoint(tmp_path, **change)
    with pytest.raises(ModelError, match="cannot be converted"):
        check_convertible(tmp_path)


def test_smollm3_keeps_its_own_architecture(tmp_path):
    write_checkpoint(tmp_path, CONFIG | {"model_type": "smollm3", "rope_scaling": None})
    check_convertible(tmp_path)
    list(convert(tmp_path, tmp_path / "model.gguf"))
    assert gguf.GGUFReader(tmp_path / "model.gguf").fields["general.architecture"].contents() == "smollm3"


@pytest.mark.llama
@pytest.mark.parametrize("opening", ["<think>\n", "{% if enable_thinking %}<think>\n{% endif %}"])
def test_a_grammar_gives_an_answer_under_a_template_that_opens_a_thought(opening, tmp_path):
    template = (
        "{% for message in messages %}<s>{{ message['role'] }}\n"
        "{% if message['reasoning_content'] %}<think>\n{{ message['reasoning_content'] }}</think>\n{% endif %}"
        "{{ message['content'] }}</s>\n{% endfor %}{% if add_generation_prompt %}<s>assistant\n"
    )
    write_checkpoint(tmp_path, CONFIG | {"model_type": "smollm3", "rope_scaling": None})
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"chat_template": template + opening + "{% endif %}"}))
    list(convert(tmp_path, tmp_path / "model.gguf"))
    model = open_model(f"local:{tmp_path / 'model.gguf'}")
    try:
        completion = model.complete(Request((Message("user", "ok"),), grammar='root ::= "(wait)"'))
    finally:
        model.stop()
    assert (completion.text, completion.reasoning) == ("(wait)", "")
