"""Downloads from the model hub."""

from pathlib import Path

from huggingface_hub import constants, hf_hub_download

LONGEST_WAIT = 1_000_000  # In seconds. The hub's HTTP client waits in epoll, which overflows at 25 days.


def download_weights(repository: str) -> Path:
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
    return Path(hf_hub_download(repository, "model.safetensors"))
