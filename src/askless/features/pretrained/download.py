"""Pinning a model of the Hugging Face Hub to a commit, and fetching its files.

A pinned model is `owner/name@commit`, or the full path of a folder. The Hub is asked only for what is not on this
machine yet, so a study goes on offline.
"""

from __future__ import annotations

import json
import logging
import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from askless.errors import AsklessError
from askless.features.pretrained.telemetry import disable_telemetry

_COMMIT = re.compile("[0-9a-f]{40}")
_log = logging.getLogger("askless")


class NotFetched(AsklessError):
    """The Hub cannot be reached, or does not hand out the model."""


def pinned(name: str | os.PathLike[str], remedy: str) -> str:
    """What a study stores for a folder, a Hub name, or a Hub name with `@` and a branch, tag or commit.

    A name alone means the commit that this machine has already, and otherwise the Hub's latest.
    """
    if isinstance(name, os.PathLike) or Path(name).is_dir() or is_folder(name):
        return str(Path(name).resolve())
    repository, _, revision = name.partition("@")
    with _asking_the_hub(name, remedy):
        from huggingface_hub import errors, resolve_revision

        if not revision or _COMMIT.fullmatch(revision):
            with suppress(errors.RevisionResolutionError):
                known = resolve_revision(repository, revision=revision or None, local_files_only=True)
                return f"{repository}@{known.resolved}"
        _check_hub_answers(repository)
        return f"{repository}@{resolve_revision(repository, revision=revision or None).resolved}"


def is_folder(model: str) -> bool:
    return Path(model).is_absolute()


def short_name(model: str) -> str:
    """A pinned model's name, without its commit."""
    return model if is_folder(model) else model.partition("@")[0]


def file_sizes(model: str, remedy: str) -> dict[str, int]:
    """The bytes in each file of a pinned model, by its path in the model, whether it has been fetched or not."""
    if is_folder(model):
        files = filter(Path.is_file, _existing_folder(model, remedy).rglob("*"))
        return {file.relative_to(model).as_posix(): file.stat().st_size for file in files}
    repository, _, commit = model.partition("@")
    with _asking_the_hub(model, remedy):
        from huggingface_hub import RepoFile, list_repo_tree

        entries = _kept_listing(model)
        if not entries:
            _check_hub_answers(repository)
            entries = list(list_repo_tree(repository, revision=commit, recursive=True))
        return {entry.path: entry.size for entry in entries if isinstance(entry, RepoFile)}


def fetch(model: str, patterns: Sequence[str], remedy: str) -> Path:
    """The folder of a pinned model, with those of its files that match a pattern such as `*.json`.

    A download is announced first, as a warning of the logger "askless". Python prints that on standard error.
    """
    if is_folder(model):
        return _existing_folder(model, remedy)
    repository, _, commit = model.partition("@")
    with _asking_the_hub(model, remedy):
        from huggingface_hub import constants, snapshot_download, try_to_load_from_cache

        def is_here(file: str) -> bool:
            return isinstance(try_to_load_from_cache(repository, file, revision=commit), str)

        missing = {}
        is_complete = True
        if not all(map(is_here, patterns)):  # Files that are named in full need no listing.
            for file, size in file_sizes(model, remedy).items():
                if any(fnmatchcase(file, pattern) for pattern in patterns) and not is_here(file):
                    missing[file] = size
            is_complete = not missing and bool(_kept_listing(model))
        if missing:
            megabytes = math.ceil(sum(missing.values()) / 1e6)
            _log.warning(
                f"Downloading {megabytes:,} MB of the model {repository} from {constants.ENDPOINT} "
                f"into {constants.HF_HUB_CACHE}. This is done once, and none of your rows are sent."
            )
        folder = snapshot_download(
            repository, revision=commit, allow_patterns=list(patterns), local_files_only=is_complete
        )
        return Path(folder)


def read_json(model: str, file: str, remedy: str) -> Any:
    """One of a pinned model's files of settings. These are too small for their download to be announced."""
    path = Path(model, file)
    if not is_folder(model):
        repository, _, commit = model.partition("@")
        with _asking_the_hub(model, remedy):
            from huggingface_hub import hf_hub_download

            path = Path(hf_hub_download(repository, file, revision=commit))
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise AsklessError(f"The file {file} of the model {model} cannot be read ({error}). {remedy}") from None


def _check_hub_answers(repository: str) -> None:
    """The client's other look-ups have no time limit, and would hang behind a firewall that drops requests."""
    from huggingface_hub import constants, model_info

    model_info(repository, timeout=constants.HF_HUB_ETAG_TIMEOUT)


def _kept_listing(model: str) -> list[Any]:
    """The list of a model's files that the Hub's client keeps after a download. It is empty before."""
    from huggingface_hub import errors, get_cached_repo_tree

    repository, _, commit = model.partition("@")
    with suppress(errors.CachedRepoTreeNotFoundError):
        return get_cached_repo_tree(repository, revision=commit)
    return []


def _existing_folder(model: str, remedy: str) -> Path:
    if not Path(model).is_dir():
        raise AsklessError(f"There is no model in {model}, because there is no such folder. {remedy}")
    return Path(model)


@contextmanager
def _asking_the_hub(model: str, remedy: str) -> Iterator[None]:
    disable_telemetry()
    try:
        yield
    except AsklessError:
        raise
    except Exception as error:  # the Hub's errors, and those of whichever HTTP library it uses
        raise NotFetched(
            f"The model {short_name(model)} is not on this machine, and could not be fetched from the Hugging Face "
            f"Hub ({type(error).__name__}). Check the name and the connection. {remedy}"
        ) from error
