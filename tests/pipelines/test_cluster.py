"""Against a real scheduler and two workers on loopback, under the TLS set-up of docs/pipelines.md.

The page's other examples run here too, since some need the cluster.
"""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import dask
import numpy as np
import onnx
import pytest
from distributed import Client, Security
from PIL import Image

import portrait_style as ps
from portrait_style.pipelines import cluster as cluster_module
from portrait_style.pipelines import remote
from portrait_style.runtime import shipped_weights

PAGE = (Path(__file__).parents[2] / "docs/pipelines.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```(sh|python)\n(.*?)```", PAGE, re.DOTALL)
[TLS_SETUP] = [code for _, code in EXAMPLES if code.startswith("openssl")]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """It runs in a folder of its own, so that the client's relative paths mean nothing to it."""
    home = tmp_path_factory.mktemp("cluster")
    listed = subprocess.run(["bash", "-ec", f"{TLS_SETUP}env"], cwd=home, capture_output=True, text=True, check=True)
    tls = dict(line.split("=", 1) for line in listed.stdout.splitlines() if line.startswith("DASK_DISTRIBUTED"))
    tls = {name: str(home / value) if value.startswith("cluster.") else value for name, value in tls.items()}
    with ExitStack() as stack:

        def start(*arguments):
            local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
            call = [sys.executable, "-m", "dask", *arguments, *local]
            environment = os.environ | tls | {"TMPDIR": str(home)}
            process = stack.enter_context(subprocess.Popen(call, cwd=home, env=environment))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--protocol", "tls", "--port", "0", "--scheduler-file", "address.json")
        while not (home / "address.json").exists() or not (home / "address.json").read_text().endswith("}"):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads((home / "address.json").read_text())["address"]
        workers = {name: start("worker", address, "--nthreads", "1", "--no-nanny", "--name", name) for name in "ab"}
        pem, key = str(home / "cluster.pem"), str(home / "cluster.key")
        security = Security(require_encryption=True, tls_ca_file=pem, tls_client_cert=pem, tls_client_key=key)
        client = stack.enter_context(Client(address, security=security, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(address=address, client=client, scheduler=scheduler, workers=workers, tls=tls)


def test_styles_and_photos_travel_as_bytes_and_keep_their_names(cluster, album, tmp_path, monkeypatch, heads):
    (album("a.png") / "broken.png").write_bytes(b"nonsense")
    monkeypatch.chdir(tmp_path)
    Path("artworks").mkdir()
    Image.fromarray(heads[7]).save("artworks/self.png")
    Image.fromarray(np.full((64, 64, 3), 90, np.uint8)).save("felt.png")
    settings = {"region_styles": {"cloth": "felt.png"}, "seed": 2}
    good, bad = ps.stylize_files("photos", "artworks", "far", client=cluster.client, **settings)
    local, _ = ps.stylize_files("photos", "artworks", "near", **settings)
    assert good.output.read_bytes() == local.output.read_bytes()
    assert (good.style, good.notes) == (local.style, local.notes)
    assert good.notes[0].startswith("felt.png: no face")
    assert str(bad.error).startswith(f"{Path('photos/broken.png')}: not a picture")


@pytest.mark.filterwarnings("error:Sending large graph")
def test_a_large_photo_and_weights_with_external_data_travel(cluster, album, tmp_path):
    photos, weights = album("a.png"), tmp_path / "split.onnx"
    with (photos / "a.png").open("ab") as file:
        file.write(bytes(12_000_000))
    onnx.save(onnx.load(shipped_weights("gan")), weights, save_as_external_data=True)
    [outcome] = ps.stylize_files(photos, "mint", tmp_path / "out", client=cluster.client, engine="gan", weights=weights)
    assert outcome.error is None


def test_a_worker_of_another_release_stops_the_run(cluster, album, tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "release_digest", lambda: "another")
    with pytest.raises(ps.SettingError, match="another release"):
        list(ps.stylize_files(album("a.png"), "oil", tmp_path / "out", client=cluster.client))


def test_the_examples_of_the_manual_run(cluster, album, tmp_path, monkeypatch, command):
    album("a.jpg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SCHEDULER_ADDRESS", cluster.address)
    tls = {name[5:].lower().replace("__", "."): value for name, value in cluster.tls.items()}  # As Dask reads them.
    with dask.config.set(tls):
        for language, code in EXAMPLES:
            if language == "python":
                exec(code, {})
            elif code != TLS_SETUP:
                for line in code.splitlines():
                    assert command(*shlex.split(os.path.expandvars(line))[1:])[0] == 0, line
    made = "out/a.png pairs/sketch/a.png gallery/watercolour/a.png sketches/a.png"
    assert [name for name in made.split() if not Path(name).exists()] == []
    assert Path("remote/a.png").read_bytes() == Path("out/a.png").read_bytes()


def test_an_absent_scheduler_gets_one_line(album, tmp_path, command, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECTING_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        status, _, err = command("stylize", album("a.png"), "--style", "oil", "-o", tmp_path, "--scheduler", address)
    assert (status, err.count("\n")) == (1, 1)
    assert f"{address}: cannot reach" in err


# These two take the cluster apart, so they come last.


def test_nothing_is_lost_with_a_killed_worker(cluster, album, tmp_path):
    photos = album(*(f"{number:02}.png" for number in range(12)))
    outcomes = ps.stylize_files(photos, "oil", tmp_path / "far", client=cluster.client)
    done = [next(outcomes)]
    busy = max(cluster.client.processing().items(), key=lambda worker: len(worker[1]))
    assert busy[1]
    cluster.workers[cluster.client.scheduler_info()["workers"][busy[0]]["name"]].kill()
    done += outcomes
    assert len(cluster.client.nthreads()) == 1
    local = ps.stylize_files(photos, "oil", tmp_path / "near")
    assert [outcome.output.read_bytes() for outcome in done] == [outcome.output.read_bytes() for outcome in local]


def test_a_lost_scheduler_ends_the_run(cluster, album, tmp_path):
    photos = album("0.png")
    for number in range(1, 200):  # Far more than are painted before the scheduler goes.
        (photos / f"{number}.png").hardlink_to(photos / "0.png")
    outcomes = ps.stylize_files(photos, "oil", tmp_path / "out", client=cluster.client)
    words = ["stylize", photos, "--style", "oil", "-o", tmp_path / "command", "--scheduler", cluster.address]
    call, pipes = [sys.executable, "-m", "portrait_style", *words], dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(call, env=os.environ | cluster.tls, text=True, **pipes) as process:
        process.stdout.readline()
        next(outcomes)
        cluster.scheduler.kill()
        [said] = process.stderr.read().splitlines()
    assert (process.returncode, "the cluster failed" in said) == (1, True)
    with pytest.raises(cluster_module.ClusterError, match="the cluster failed"):
        list(outcomes)
