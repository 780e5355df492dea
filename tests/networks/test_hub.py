import selectors
import socket

from portrait_style.networks import hub


def test_a_timeout_that_means_for_ever_is_one_that_can_be_waited_for(monkeypatch):
    def download(repository, name):
        with selectors.DefaultSelector() as selector, socket.socket(type=socket.SOCK_DGRAM) as ready:
            selector.register(ready, selectors.EVENT_WRITE)
            assert selector.select(hub.constants.HF_HUB_ETAG_TIMEOUT)
        return name

    monkeypatch.setattr(hub.constants, "HF_HUB_ETAG_TIMEOUT", 10**10)
    monkeypatch.setattr(hub, "hf_hub_download", download)
    assert hub.download_weights("any").name == "model.safetensors"
