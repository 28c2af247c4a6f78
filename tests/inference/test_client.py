import socket
import struct
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from shutil import which
from types import SimpleNamespace

import grpc
import pytest
from grpc import StatusCode
from tensorflow_serving.apis import prediction_service_pb2_grpc
from tensorflow_serving.apis.predict_pb2 import PredictResponse

import tfsumm
from tests.inference.echo_models import column, free_ports, wait_until
from tfsumm import UserError
from tfsumm.inference import client as client_module
from tfsumm.inference.client import Client, connect
from tfsumm.inference.server import Server


@pytest.fixture(autouse=True)
def short_back_off(monkeypatch):
    monkeypatch.setitem(client_module.RETRY_POLICY, "initialBackoff", "0.005s")


@contextmanager
def scripted(*refusals, host="127.0.0.1", port=0, credentials=None):
    """A server that gives each of `refusals` in turn, then answers with its own host."""
    calls = []

    class Servicer(prediction_service_pb2_grpc.PredictionServiceServicer):
        def Predict(self, request, context):
            calls.append(request)
            if len(calls) <= len(refusals):
                context.abort(*refusals[len(calls) - 1])
            shape = {"dim": [{"size": 1}]}
            tensor = {"dtype": "DT_STRING", "tensor_shape": shape, "string_val": [host.encode()]}
            return PredictResponse(outputs={"summary": tensor})

    server = grpc.server(ThreadPoolExecutor(2))
    prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(Servicer(), server)
    if credentials:
        port = server.add_secure_port(f"{host}:{port}", credentials)
    else:
        port = server.add_insecure_port(f"{host}:{port}")
    server.start()
    try:
        yield SimpleNamespace(port=port, calls=calls, address=f"grpc://{host}:{port}/news")
    finally:
        server.stop(None).wait()


def ask(client, text=b"a"):
    return client.predict("serving_default", column(text))["summary"][0]


FULL = (StatusCode.UNAVAILABLE, "The batch scheduling queue is full")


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
        ("grpc://{}/other", "has no model other.*this server has: news, run"),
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


def test_a_label_chooses_the_version(server):
    with tfsumm.load(server.addresses["news"] + "?label=previous") as model:
        assert model.summarize("a").text == "a (old)"


def test_a_slow_server_misses_the_deadline(server, held):
    client = connect(server.addresses["news"] + "?deadline=0.2")
    with closing(client), pytest.raises(UserError, match=r"no answer in 0.2 s.*deadline="):
        ask(client, b"hold")


def test_a_list_is_sent_as_concurrent_requests(server, monkeypatch):
    together, send = threading.Barrier(Client.concurrency, timeout=60), Client.send
    with tfsumm.load(server.addresses["news"]) as model:
        monkeypatch.setattr(Client, "send", lambda *given: (together.wait(), send(*given))[1])
        texts = [str(n) for n in range(2 * 32 * Client.concurrency)]
        assert [each.text for each in model.summarize(texts)] == texts


@pytest.mark.parametrize("text", [b"a", b"a" * (2 << 20)], ids=["small", "large"])
def test_unavailable_is_retried(text):
    with scripted(*[FULL] * 4) as server, closing(connect(server.address)) as client:
        assert ask(client, text) == b"127.0.0.1"
        assert len(server.calls) == 5


@pytest.mark.parametrize(
    ("refusal", "attempts", "message"),
    [
        (FULL, 5, "too busy"),
        (
            (StatusCode.INVALID_ARGUMENT, "Task size 32 is larger than maximum input batch size 8"),
            1,
            "raise its max_batch_size",
        ),
        ((StatusCode.UNIMPLEMENTED, ""), 1, "is not TF Serving"),
    ],
)
def test_retries_are_bounded_and_only_for_what_may_pass(refusal, attempts, message):
    with scripted(*[refusal] * 20) as server, closing(connect(server.address)) as client:
        with pytest.raises(UserError, match=message):
            ask(client)
        assert len(server.calls) == attempts


def test_a_restart_that_outlasts_the_retries_is_waited_for(models, monkeypatch):
    waiting, is_back = threading.Event(), Client.is_back
    monkeypatch.setattr(Client, "is_back", lambda *given: waiting.set() or is_back(*given))
    [port] = free_ports(1)
    with closing(connect(f"grpc://127.0.0.1:{port}/run")) as client, ThreadPoolExecutor() as pool:
        with Server(models / "run", port, rest_port=0):
            assert ask(client) == b"a"
        reply = pool.submit(ask, client, b"b")
        assert waiting.wait(60)
        with scripted(port=port):  # which, like TF Serving by default, has no health service
            assert reply.result() == b"127.0.0.1"

        monkeypatch.setattr(client_module, "RESTART_SECONDS", 0.1)
        for waits in (True, False):
            waiting.clear()
            with pytest.raises(UserError, match="no server answers"):
                ask(client)
            assert waiting.is_set() == waits


@contextmanager
def name_server(*addresses):
    """Answers each DNS question for IPv4 addresses with `addresses`, and others with none."""

    def serve():
        while (packet := listener.recvfrom(512))[0]:
            query, asker = packet
            question = query[12 : query.index(0, 12) + 5]
            found = addresses if question[-4:-2] == b"\0\1" else ()
            header = query[:2] + struct.pack("!5H", 0x8180, 1, len(found), 0, 0)
            record = struct.pack("!3HIH", 0xC00C, 1, 1, 60, 4)
            records = b"".join(record + socket.inet_aton(each) for each in found)
            listener.sendto(header + question + records, asker)

    with socket.socket(type=socket.SOCK_DGRAM) as listener, ThreadPoolExecutor(1) as pool:
        listener.bind(("127.0.0.1", 0))
        pool.submit(serve)
        try:
            yield listener.getsockname()[1]
        finally:
            listener.sendto(b"", listener.getsockname())


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_calls_are_spread_over_a_names_addresses_and_outlive_one(monkeypatch):
    monkeypatch.setattr(client_module, "LOOPBACK", ("replicas.test",))  # past any HTTP proxy
    with name_server("127.0.0.1", "127.0.0.2") as dns, scripted() as first, ExitStack() as second:
        second.enter_context(scripted(host="127.0.0.2", port=first.port))
        monkeypatch.setattr(client_module, "RESOLVER", f"dns://127.0.0.1:{dns}/")
        with closing(connect(f"grpc://replicas.test:{first.port}/news")) as client:
            wait_until(lambda: ask(client) != ask(client))
            assert sorted(ask(client) for _ in range(6)) == [b"127.0.0.1"] * 3 + [b"127.0.0.2"] * 3
            second.close()
            assert {ask(client) for _ in range(6)} == {b"127.0.0.1"}


@pytest.mark.skipif(not which("openssl"), reason="needs openssl to make a certificate")
def test_tls_checks_the_certificate(tmp_path, monkeypatch):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1 -keyout key -out certificate"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    key, certificate = ((tmp_path / name).read_bytes() for name in ("key", "certificate"))
    with scripted(credentials=grpc.ssl_server_credentials([(key, certificate)])) as server:
        address = server.address.replace("grpc", "grpcs")
        with closing(connect(address)) as client, pytest.raises(UserError, match="with TLS"):
            ask(client)
        trusting = grpc.ssl_channel_credentials(certificate)
        monkeypatch.setattr(grpc, "ssl_channel_credentials", lambda: trusting)
        with closing(connect(address)) as client:
            assert ask(client) == b"127.0.0.1"
