import json
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import grpc
import numpy as np
import pytest
import tensorflow as tf
from grpc import StatusCode
from tensorflow_serving.apis.predict_pb2 import PredictRequest
from tensorflow_serving.apis.prediction_service_pb2_grpc import PredictionServiceStub

import tfsumm
from tfsumm import UserError, runtime
from tfsumm.inference.catalog import find_models
from tfsumm.inference.client import connect
from tfsumm.inference.server import Server
from tfsumm.inference.session import Session
from tfsumm.serve import main

TEXT, COUNT = tf.TensorSpec([None], tf.string), tf.TensorSpec([None], tf.int32)
DESCRIPTION = {"format": 1, "signature": "extract", "defaults": {"max_sentences": 1}}


def write_model(folder, ending, described=True):
    def echo(text):
        return {"summary": text + ending, "status": tf.fill(tf.shape(text), "ok")}

    def extract(text, max_sentences):
        tf.debugging.assert_non_negative(max_sentences)
        return echo(text) | {"score": tf.cast(max_sentences, tf.float32) / 2}

    def describe(text):
        return {"description": tf.fill(tf.shape(text), json.dumps(DESCRIPTION))}

    functions = {"serving_default": (echo, TEXT), "extract": (extract, TEXT, COUNT)}
    functions |= {"describe": (describe, TEXT)} if described else {}
    signatures = {
        name: tf.function(function, input_signature=inputs, autograph=False)
        for name, (function, *inputs) in functions.items()
    }
    tf.saved_model.save(tf.Module(), str(folder), signatures)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    runtime.start()
    folder = tmp_path_factory.mktemp("models")
    write_model(folder / "news/2", " (old)")
    write_model(folder / "news/10", "")
    write_model(folder / "run/saved_model/1", "", described=False)
    (folder / "news/1").mkdir()
    (folder / "news/1/saved_model.pb").write_text("broken")
    (folder / "notes.txt").touch()
    return folder


@pytest.fixture(scope="module")
def server(models):
    with Server(models, port=0) as server:
        yield server


@pytest.fixture(scope="module")
def stub(server):
    with grpc.insecure_channel(f"127.0.0.1:{server.port}") as channel:
        yield PredictionServiceStub(channel)


def request(spec=None, output_filter=(), **inputs):
    tensors = {
        name: value if hasattr(value, "tensor_shape") else tf.make_tensor_proto(value)
        for name, value in (inputs or {"text": ["hello"]}).items()
    }
    spec = {"name": "news"} | (spec or {})
    return PredictRequest(model_spec=spec, inputs=tensors, output_filter=output_filter)


def strings(values, rows):
    tensor = tf.make_tensor_proto(values)
    tensor.tensor_shape.dim[0].size = rows
    return tensor


def column(*texts):
    return {"text": np.array(texts, object)}


EXTRACT = {"signature_name": "extract"}


def test_a_stock_stub_gets_the_highest_version(stub):
    reply = stub.Predict(request(text=["one", "二"]))
    assert reply.outputs["summary"].string_val == [b"one", "二".encode()]
    spec = reply.model_spec
    assert (spec.name, spec.version.value, spec.signature_name) == ("news", 10, "serving_default")


def test_output_filter_and_typed_fields(stub):
    reply = stub.Predict(request(EXTRACT, ["score"], text=["a", "b"], max_sentences=[1, 4]))
    assert {name: tensor.float_val for name, tensor in reply.outputs.items()} == {"score": [0.5, 2]}


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        (request({"name": "other"}), StatusCode.NOT_FOUND),
        (request({"version": {"value": 3}}), StatusCode.NOT_FOUND),
        (request({"version": {"value": 1}}), StatusCode.NOT_FOUND),
        (request({"signature_name": "x" * 100_000}), StatusCode.FAILED_PRECONDITION),
        (request({"name": ""}), StatusCode.INVALID_ARGUMENT),
        (request({"version_label": "stable"}), StatusCode.INVALID_ARGUMENT),
        (request(output_filter=["score"]), StatusCode.INVALID_ARGUMENT),
        (request(article=["a"]), StatusCode.INVALID_ARGUMENT),
        (request(text=[1]), StatusCode.INVALID_ARGUMENT),
        (request(text="a"), StatusCode.INVALID_ARGUMENT),
        (request(text=[["a"]]), StatusCode.INVALID_ARGUMENT),
        (request(text=["a"] * 1025), StatusCode.INVALID_ARGUMENT),
        (request(text=strings(["a", "b"], rows=1)), StatusCode.INVALID_ARGUMENT),
        (request(text=strings(["a"], rows=-1)), StatusCode.INVALID_ARGUMENT),
        (request(text=strings(["a" * 100_000], rows=1000)), StatusCode.INVALID_ARGUMENT),
        (request(EXTRACT, text=["a"], max_sentences=[1, 2]), StatusCode.INVALID_ARGUMENT),
        (request(EXTRACT, text=["a"], max_sentences=[-1]), StatusCode.INVALID_ARGUMENT),
    ],
)
def test_refuses_with_tf_servings_codes(stub, bad, code):
    with pytest.raises(grpc.RpcError) as caught:
        stub.Predict(bad)
    assert caught.value.code() == code


def test_concurrent_callers_each_get_their_own_answer(stub):
    calls = [
        stub.Predict.future(request(EXTRACT, text=[str(n)], max_sentences=[n if n % 10 else -1]))
        for n in range(100)
    ]
    for n, call in enumerate(calls):
        if n % 10:
            assert call.result().outputs["summary"].string_val == [str(n).encode()]
        else:
            assert call.code() == StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize("texts", [[], [b"end\0\0", b"\xff\xfe", b""], [b"x" * (5 << 20)]])
def test_any_bytes_survive_the_round_trip(server, texts):
    with closing(connect(server.addresses["news"])) as client:
        assert client.predict("serving_default", column(*texts))["summary"].tolist() == texts


def test_an_oversized_request_is_refused(server):
    client = connect(server.addresses["news"])
    with closing(client), pytest.raises(UserError, match="RESOURCE_EXHAUSTED"):
        client.predict("serving_default", column(b"x" * (33 << 20)))


def test_load_takes_an_address_and_a_version(server):
    texts = [f"text {'x' * (n % 7)} {n}" for n in range(150)]
    with tfsumm.load(server.addresses["news"] + "?version=2") as model:
        assert [each.text for each in model.summarize(texts)] == [f"{t} (old)" for t in texts]


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("grpc://{}/other", "has no model other.*the models are news, run"),
        ("grpc://{}/news?version=7", "has no version 7 of the model news"),
        ("grpc://{}/news?label=stable", "has no label stable"),
        ("grpc://{}/run", "is not a tfsumm model"),
        ("grpcs://{}/news", "no server answers at .* with TLS"),
    ],
)
def test_the_client_says_what_is_wrong(server, address, message):
    with pytest.raises(UserError, match=message):
        tfsumm.load(address.format(f"127.0.0.1:{server.port}"))


def test_no_server_there():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match=r"no server answers at .*tfsumm serve"):
            tfsumm.load(f"grpc://127.0.0.1:{unanswered.getsockname()[1]}/news")


def test_a_busy_server_refuses_and_a_slow_one_misses_the_deadline(models, monkeypatch):
    entered, gate, predict = threading.Event(), threading.Event(), Session.predict

    def held(*arguments):
        entered.set()
        gate.wait(30)
        return predict(*arguments)

    with Server(models / "run", 0, max_requests=1) as server, ThreadPoolExecutor() as threads:
        monkeypatch.setattr(Session, "predict", held)
        with closing(connect(server.addresses["run"], deadline=1)) as client:
            slow = threads.submit(client.predict, "serving_default", column(b"a"))
            assert entered.wait(30)
            with pytest.raises(UserError, match="too busy") as caught:
                client.predict("serving_default", column(b"b"))
            assert caught.value.__cause__.code() == StatusCode.UNAVAILABLE
            assert "no answer in 1 s" in str(slow.exception())
        gate.set()


def test_mistakes_are_reported_before_tensorflow_loads(tmp_path):
    script = """if True:
        import contextlib, sys, tfsumm, tfsumm.serve
        for mistake in (tfsumm.load, tfsumm.serve.serve):
            with contextlib.suppress(tfsumm.UserError):
                mistake("grpc://nonsense")
        sys.exit("tensorflow" in sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        (".", {"news": [1, 2, 10], "run": [1]}),
        ("news", {"news": [1, 2, 10]}),
        ("news/2", {"news": [2]}),
        ("run", {"run": [1]}),
        ("run/saved_model", {"run": [1]}),
        ("run/saved_model/1", {"run": [1]}),
    ],
)
def test_any_level_of_folder_can_be_served(models, monkeypatch, folder, expected):
    monkeypatch.chdir(models / folder)
    assert {name: list(found) for name, found in find_models(".").items()} == expected


def test_mistakes_in_the_command(models, server, tmp_path):
    shutil.copytree(models / "news/1", tmp_path / "broken/1")
    (tmp_path / "empty").mkdir()
    for arguments, message in [
        ([], "no folder given"),
        ([tmp_path / "missing"], "is not a folder"),
        ([tmp_path / "empty"], "holds no exported model"),
        ([tmp_path / "broken", "--port", 0], "cannot load"),
        ([models, "--port", 70000], "there is no port"),
        ([models, "--port", server.port], "is taken"),
    ]:
        with pytest.raises(UserError, match=message):
            main(list(map(str, arguments)))


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_the_command_announces_itself_logs_nothing_and_stops_cleanly(models, stop):
    command = [sys.executable, "-m", "tfsumm.serve", models / "news", "--port", "0"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # background jobs ignore it
    ) as process:
        try:
            word, address = process.stderr.readline().split()
            assert word == "serving"
            with tfsumm.load(address) as model:
                assert model.summarize("private").text == "private"
                with pytest.raises(UserError, match="INVALID_ARGUMENT"):
                    model.summarize("private", sentences=-1)
            process.send_signal(stop)
            assert (process.wait(30), process.stderr.read()) == (0, "")
        finally:
            process.kill()
