"""Pretrained encoders: from the user's folder, the Hugging Face cache, or a download."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from resolver.errors import ModelError

FOLDER_SETTING = "ANAPHORA_ENCODERS"
MAX_PIECES = 510  # The encoders read 512, with a start and an end mark.
_PIECES_A_BATCH = 700
_WORDS_REMEMBERED = 20_000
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


def load_encoder(name: str) -> Any:
    """The frozen PyTorch model, for training. Everything else runs `resolver.transformer`."""
    folder = encoder_folder(name)
    import transformers

    transformers.logging.set_verbosity_error()  # Or it lists every weight that it left out.
    transformers.logging.disable_progress_bar()
    model = transformers.AutoModel.from_pretrained(folder, add_pooling_layer=False)
    transformers.logging.enable_progress_bar()  # The same switch hides those of downloads.
    return model.eval().requires_grad_(False)


class Vocabulary:
    """Cuts words into an encoder's pieces."""

    def __init__(self, name: str, *, most_pieces: int) -> None:
        self._tokenizer = Tokenizer.from_file(str(encoder_folder(name) / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a text is only text.
        self._half = most_pieces // 2
        [self._unknown] = filter(None, map(self._tokenizer.token_to_id, ("[UNK]", "<unk>")))
        self.start, self.end = self._tokenizer.encode("").ids
        self._cut = lru_cache(_WORDS_REMEMBERED)(self._cut_afresh)

    def pieces(self, words: Iterable[str]) -> list[list[int]]:
        """At least one for each word; a long word keeps its first and last few."""
        return list(map(self._cut, words))

    def marked(self, pieces: Iterable[Sequence[int]]) -> list[int]:
        return [self.start, *chain.from_iterable(pieces), self.end]

    def _cut_afresh(self, word: str) -> list[int]:
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids
        return ids[: self._half] + ids[self._half :][-self._half :] or [self._unknown]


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
