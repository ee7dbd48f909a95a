"""What must be fetched before a machine can do without a network."""

import os
import shutil
from pathlib import Path

import resolver
from resolver.arrays import STARTERS, load_arrays
from resolver.encoders import FOLDER_SETTING, encoder_folder
from resolver.errors import ModelError
from resolver.files import replacing
from resolver.pronouns.cases import ENCODER, FEATURE_SETS

_SAMPLE = "Clozapine is effective, but it lowers neutrophil counts."


def encoders(*, of_default: bool = False) -> list[str]:
    """Those that the shipped models read with, or only those that `try_out` does."""
    _, parser = load_arrays(STARTERS / "parser.safetensors", "parser")
    others = () if of_default else (features.encoder for features in FEATURE_SETS.values())
    return sorted({parser["network"]["encoder"], ENCODER, *others})


def local_encoder(name: str) -> Path | None:
    """None if it would have to be downloaded."""
    import huggingface_hub

    cached = huggingface_hub.try_to_load_from_cache(name, "model.safetensors")
    is_here = os.environ.get(FOLDER_SETTING) or isinstance(cached, str)
    return encoder_folder(name) if is_here else None


def fetch_encoder(name: str, output: Path | None) -> Path:
    """Into the cache and, for another machine, into `output` too."""
    source = encoder_folder(name)
    if output is None:
        return source
    target = output / name.rpartition("/")[2]
    for file in [path for path in source.iterdir() if path.is_file()]:
        with replacing(target / file.name) as partial:
            shutil.copyfile(file, partial)
    return target


def try_out(parser: str = "builtin") -> None:
    """Resolves a sentence with every layer, which loads all that is loaded on first use."""
    try:
        document = resolver.resolve(_SAMPLE, parser=parser, layers=resolver.LAYERS)
    except ModelError:
        raise
    except Exception as error:  # PyTorch, safetensors and JSON each raise their own.
        raise ModelError(
            f"The models do not run ({type(error).__name__}: {error}): "
            "if a downloaded file is damaged, delete it and run `anaphora fetch`."
        ) from error
    if not any(anaphor.candidates for anaphor in document.anaphors):
        raise ModelError(f"The models found no candidate for 'it' in {_SAMPLE!r}")
