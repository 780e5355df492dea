import resource

import pytest
import torch
from huggingface_hub import constants

import portrait_style as ps
from portrait_style.networks.backbones import MOBILENET, load_pretrained
from portrait_style.training.run import Position, Run


def test_a_folder_takes_one_run_at_a_time(tmp_path):
    with Run(tmp_path).claimed(), pytest.raises(ps.OutputError, match="another run"), Run(tmp_path).claimed():
        pass
    with Run(tmp_path).claimed():
        pass


def test_a_full_disk_is_named_and_keeps_the_last_checkpoint(tmp_path):
    run, task = Run(tmp_path), torch.nn.Linear(2, 2)
    task.optimizers = {}
    task.upgraded = dict
    run.save(task, Position(1))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        with pytest.raises(ps.OutputError, match=r"checkpoint\.safetensors: cannot be written"):
            run.save(task, Position(2))
        with pytest.raises(ps.OutputError, match=r"stats\.jsonl: cannot be written"):
            run.log(Position(2), {})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert run.restore(task).step == 1


def test_without_a_network_the_flag_for_local_backbones_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(ps.InputError, match=rf"^[^\n]*{MOBILENET}\.safetensors and pass --backbones FOLDER$"):
        load_pretrained(torch.nn.Identity(), MOBILENET, None)
