"""Pretrained encoders: from the user's folder, the Hugging Face cache, or a download."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from resolver.errors import ModelError

FOLDER_SETTING = "ANAPHORA_ENCODERS"
MAX_PIECES = 510  # Both encoders read 512, with a start and an end mark.
_PIECES_A_BATCH = 700
_FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]


def encoder_folder(name: str) -> Path:
    """Where the encoder's files are, downloading them first if need be."""
    if chosen := os.environ.get(FOLDER_SETTING):
        folder = Path(chosen, name.rpartition("/")[2])
        if missing := _missing_files(folder):
            raise ModelError(f"{FOLDER_SETTING} is set, but {folder} lacks {', '.join(missing)}.")
        return folder
    import huggingface_hub

    cached = huggingface_hub.try_to_load_from_cache(name, "model.safetensors")
    if isinstance(cached, str) and not _missing_files(Path(cached).parent):
        return Path(cached).parent
    huggingface_hub.logging.set_verbosity_error()  # Or each retry is announced.
    try:
        paths = [huggingface_hub.hf_hub_download(name, file) for file in _FILES]
    except (
        Exception
    ) as error:  # The hub's client, its HTTP library and the disk each raise their own.
        raise ModelError(
            f"The encoder {name} could not be downloaded from huggingface.co "
            f"({type(error).__name__}): connect to the network, or set {FOLDER_SETTING} "
            f"to a folder that holds {name.rpartition('/')[2]}."
        ) from error
    return Path(paths[0]).parent


def load_encoder(name: str, **settings: Any) -> tuple[Any, Any]:
    """The tokenizer and the frozen model. Settings override the model's configuration."""
    folder = encoder_folder(name)
    import transformers

    # Loading only the lower layers makes it list every weight that it left out.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder, add_pooling_layer=False, **settings)
    transformers.logging.enable_progress_bar()  # The same switch hides those of downloads.
    return tokenizer, model.eval().requires_grad_(False)


def word_pieces(tokenizer: Any, words: Sequence[str], *, most: int) -> list[list[int]]:
    """At least one piece id for each word; a long word keeps its first and last few."""
    half = most // 2
    encoded = tokenizer(list(words), add_special_tokens=False, split_special_tokens=True)
    return [
        ids[:half] + ids[half:][-half:] or [tokenizer.unk_token_id] for ids in encoded["input_ids"]
    ]


def batches_by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Positions in `lengths`, grouped so that little of a batch is padding."""
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[position] > _PIECES_A_BATCH:
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch


def _missing_files(folder: Path) -> list[str]:
    return [file for file in _FILES if not (folder / file).is_file()]
