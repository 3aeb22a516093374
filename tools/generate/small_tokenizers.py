"""Tokenizers built as those of GPT-2, Llama 2 and Llama 3 are, and trained on one paragraph."""

import json

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

TEXT = (
    "The tenon fits the mortise, and the joint holds without a nail. It's cut in 12 strokes; the joiner's "
    "saw is thin, and the shoulders are square.\nThen the other end is done in the same way. "
)
LLAMA3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def trained(pre_tokenizer, size, **options):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizer
    tokenizer.train_from_iterator([TEXT], trainers.BpeTrainer(vocab_size=size, show_progress=False, **options))
    return tokenizer


def of_bytes(pre_tokenizer, size, special):
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer = trained(pre_tokenizer, min(size, 290), special_tokens=special, initial_alphabet=alphabet)
    tokenizer.decoder = decoders.ByteLevel()
    # Made-up words for the other ids, so that whatever a model picks can be printed.
    state = json.loads(tokenizer.to_str())
    state["model"]["vocab"] |= {f"Ġw{i}": i for i in range(tokenizer.get_vocab_size(), size)}
    return Tokenizer.from_str(json.dumps(state))


def with_start(tokenizer):
    tokenizer.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 1)])
    return tokenizer


def byte_level(size):
    return of_bytes(pre_tokenizers.ByteLevel(add_prefix_space=False), size, ["<|endoftext|>"])


def byte_level_with_start(size):
    words = pre_tokenizers.Split(Regex(LLAMA3_WORDS), "isolated")
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    return with_start(of_bytes(pre_tokenizers.Sequence([words, as_bytes]), size, ["<unk>", "<s>", "</s>"]))


def byte_fallback(size):
    special = ["<unk>", "<s>", "</s>"]
    first = special + [f"<0x{byte:02X}>" for byte in range(256)]
    model = json.loads(trained(pre_tokenizers.Metaspace(), size, special_tokens=first).to_str())["model"]
    merges = [tuple(pair) for pair in model["merges"]]
    tokenizer = Tokenizer(models.BPE(model["vocab"], merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True))
    tokenizer.add_special_tokens(special)
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    )
    return with_start(tokenizer)
