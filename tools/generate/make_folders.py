"""Writes model folders with random weights, and in each what `transformers` computes from it in float32.

    python tools/generate/make_folders.py FOLDER [--full | --pinned]

It needs torch and transformers, and downloads nothing. compare.ts checks Tenon against the folders.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import torch
import transformers
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, GPT2Config, LlamaConfig, PreTrainedTokenizerFast

from small_tokenizers import TEXT, byte_fallback, byte_level, byte_level_with_start

PROMPT = "The tenon fits the mortise, naïve 日本 🙂"


def gpt2(**settings):
    tiny = dict(vocab_size=280, n_positions=64, n_embd=16, n_layer=2, n_head=2, bos_token_id=0, eos_token_id=0)
    return GPT2Config(**tiny | settings)


def llama(rope, **settings):
    tiny = dict(
        vocab_size=320, hidden_size=16, intermediate_size=40, num_hidden_layers=2, num_attention_heads=4,
        num_key_value_heads=2, head_dim=8, max_position_embeddings=1024,
    )
    return LlamaConfig(**tiny | settings, rope_parameters={"rope_type": "default", "rope_theta": 1e4} | rope)


def llama3(factor, original, theta):
    return dict(
        rope_type="llama3", rope_theta=theta, factor=factor, low_freq_factor=1.0, high_freq_factor=4.0,
        original_max_position_embeddings=original,
    )


def as_old_gpt2(folder):
    """The first GPT-2 files have no prefix, and hold each layer's mask."""
    path = folder / "model.safetensors"
    weights = {name.removeprefix("transformer."): value for name, value in load_file(path).items()}
    for i in range(2):
        weights[f"h.{i}.attn.bias"] = torch.ones(1, 1, 64, 64).tril()
        weights[f"h.{i}.attn.masked_bias"] = torch.tensor(-1e4)
    save_file(weights, path, {"format": "pt"})


def as_old_llama(folder):
    """Before version 5, transformers wrote rope_theta and rope_scaling."""
    path = folder / "config.json"
    config = json.loads(path.read_text())
    rope = config.pop("rope_parameters")
    path.write_text(json.dumps(config | {"rope_theta": rope.pop("rope_theta"), "rope_scaling": rope}))


@dataclass
class Variant:
    config: object
    tokenizer: Callable
    dtype: torch.dtype = torch.float32
    shard: str = "5GB"
    prompt: str = PROMPT
    tokens: int = 12
    rewrite: Callable = lambda folder: None


PINNED = {
    "gpt2": Variant(gpt2(), byte_level),
    # Its four frequencies meet all three of llama3's cases.
    "llama": Variant(llama(llama3(8.0, 64, 500.0)), byte_fallback, torch.bfloat16, shard="20KB"),
    "llama_linear": Variant(
        llama(dict(rope_type="linear", factor=4.0), tie_word_embeddings=True, attention_bias=True, mlp_bias=True),
        byte_level_with_start, torch.float16, prompt=TEXT * 5,
    ),
}
TINY = PINNED | {
    "gpt2_old": Variant(gpt2(), byte_level, rewrite=as_old_gpt2),
    "gpt2_untied": Variant(
        gpt2(tie_word_embeddings=False, n_inner=24, activation_function="gelu", scale_attn_by_inverse_layer_idx=True),
        byte_level, torch.float16, shard="15KB",
    ),
    "gpt2_unscaled": Variant(
        gpt2(scale_attn_weights=False, activation_function="relu", layer_norm_epsilon=0.1), byte_level, torch.bfloat16
    ),
    "llama_plain": Variant(llama({}, num_key_value_heads=4, head_dim=None, rms_norm_eps=0.1), byte_fallback),
    "llama_one_key": Variant(llama({}, num_key_value_heads=1, hidden_act="gelu_pytorch_tanh"), byte_fallback),
    "llama_old": Variant(llama(llama3(8.0, 64, 500.0)), byte_level_with_start, torch.bfloat16, rewrite=as_old_llama),
}
FULL = {
    "gpt2_full": Variant(GPT2Config(bos_token_id=0, eos_token_id=0), byte_level, prompt=TEXT * 6, tokens=64),
    "llama_135m": Variant(
        llama(
            llama3(32.0, 8192, 5e5), vocab_size=49152, hidden_size=576, intermediate_size=1536, num_hidden_layers=30,
            num_attention_heads=9, num_key_value_heads=3, head_dim=64, max_position_embeddings=131072,
            tie_word_embeddings=True,
        ),
        byte_level_with_start, torch.bfloat16, shard="100MB", prompt=TEXT * 5, tokens=64,
    ),
}


def randomize(model):
    """With the usual small weights a model repeats one token, and biases of 0 and gains of 1 would hide faults."""
    for name, weight in model.named_parameters():
        if weight.ndim == 1:
            weight.normal_(0 if name.endswith("bias") else 1, 0.1)
        elif "wpe" in name:
            weight.normal_(0, 0.5)
        else:
            inputs = weight.shape[0 if ".c_" in name else 1]
            weight.normal_(0, 1.5 / inputs**0.5)


def write_model(folder, variant):
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(variant.config)
    randomize(model)
    model.to(variant.dtype).save_pretrained(folder, max_shard_size=variant.shard)
    PreTrainedTokenizerFast(tokenizer_object=variant.tokenizer(variant.config.vocab_size)).save_pretrained(folder)
    variant.rewrite(folder)


def write_expected(folder, variant):
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
    ids = tokenizer.encode(variant.prompt)
    out = model.generate(
        torch.tensor([ids]), do_sample=False, max_new_tokens=variant.tokens, eos_token_id=None, output_logits=True,
        return_dict_in_generate=True,
    )
    tokens, logits = out.sequences[0, len(ids):], torch.cat(out.logits)
    save_file(
        {"prompt": torch.tensor(ids).int(), "tokens": tokens.int(), "logits": logits},
        folder / "expected.safetensors",
    )
    texts = {"prompt": variant.prompt, "text": tokenizer.decode(out.sequences[0]), "by": transformers.__version__}
    (folder / "expected.json").write_text(json.dumps(texts, indent=2) + "\n")
    best, second = logits.topk(2).values.T
    print(
        f"{folder}: {len(ids)} + {len(tokens)} tokens, {len(tokens.unique())} distinct; "
        f"the best leads by at least {(best - second).min():.1e}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--full", action="store_true", help="GPT-2's own size and a Llama as large: 800 MB")
    which.add_argument("--pinned", action="store_true", help="only those of tests/examples/models")
    args = parser.parse_args()
    torch.set_grad_enabled(False)
    transformers.logging.disable_progress_bar()
    for name, variant in (FULL if args.full else PINNED if args.pinned else TINY).items():
        write_model(args.folder / name, variant)
        write_expected(args.folder / name, variant)
