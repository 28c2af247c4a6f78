"""The local server under load, with a version swap and a restart: `python -m benchmarks.load`.

Exits with 1 unless every check holds. Reads memory from /proc, so it needs Linux.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.load.cases import make_cases
from benchmarks.load.clients import Load, Stretch
from benchmarks.load.server import ServerProcess, publish, swap
from tfsumm import shipped

SWAP_AT, RESTART_AT = 0.3, 0.5
GROWTH_ALLOWED = 0.03


def run(server: ServerProcess, requests: int) -> dict[str, bool]:
    """Prints the figures, and returns the checks."""
    good, bad = make_cases()
    server.start()
    load = Load(server, good, bad, requests)
    stretches = {"before the swap": load.steady(SWAP_AT)}
    swapped = swap(server)
    stretches["after the swap"] = load.steady(RESTART_AT)
    server.restarting = True
    server.stop()
    server.start()
    server.restarting = False
    stretches["after the restart"] = load.steady(1)
    for thread in load.threads:
        thread.join()
    kept = all(map(server.serves_2_and_ignores_3, shipped.NAMES.values()))
    server.stop()

    report(load, stretches)
    log = "".join(server.log)
    quoted = (case.text[:12].decode(errors="replace") for case in good + bad if case.text)
    return {
        "every good request answered correctly, every bad one given its status": not load.failures,
        "every kind of bad request sent": {c.kind for c in bad} <= {c.kind for c in load.calls},
        "version 2 took over under load, and the broken version 3 was ignored": swapped,
        "the same after the restart": kept,
        "SIGTERM ended the server with exit code 0": not any(server.exit_codes),
        f"memory grew by under {GROWTH_ALLOWED:.0%} in each stretch": all(
            (each.late < each.early * (1 + GROWTH_ALLOWED)).all() for each in stretches.values()
        ),
        "the log holds no text and no traceback": not any(
            text in log for text in (*quoted, "Traceback")
        ),
    }


def report(load: Load, stretches: dict[str, Stretch]) -> None:
    before, between, after = stretches.values()
    seconds = after.ended - before.began
    bad = sum(call.kind not in shipped.NAMES.values() for call in load.calls)
    print(f"{len(load.calls):,} requests, {bad:,} of them bad, in {seconds:.0f} s")
    print(
        f"swap: {between.began - before.ended:.1f} s; restart: {after.began - between.ended:.1f} s"
    )

    print("\n| Stretch | Requests a second | Server MB, early and late | Clients MB |")
    print("| --- | --- | --- | --- |")
    steady = []
    for name, each in stretches.items():
        calls = [call for call in load.calls if each.began <= call.began < each.ended]
        steady += [call for call in calls if call.began + call.seconds <= each.ended]
        memory = " | ".join(f"{a:.0f}, {b:.0f}" for a, b in zip(each.early, each.late, strict=True))
        print(f"| {name} | {len(calls) / (each.ended - each.began):.0f} | {memory} |")

    print("\n| Latency, ms | Median | 95th | 99th | Longest |\n| --- | --- | --- | --- | --- |")
    groups = {
        f"{name}, {protocol}": [c for c in steady if (c.kind, c.protocol) == (name, protocol)]
        for name in shipped.NAMES.values()
        for protocol in ("gRPC", "REST")
    }
    groups["all, during the swap"] = [
        c for c in load.calls if before.ended <= c.began < between.began
    ]
    groups["all, swap and restart included"] = load.calls
    for name, calls in groups.items():
        if waits := [1000 * call.seconds for call in calls]:
            figures = " | ".join(f"{ms:.0f}" for ms in np.percentile(waits, [50, 95, 99, 100]))
            print(f"| {name} | {figures} |")
    print()
    for failure, count in load.failures.most_common(10):
        print(f"{count} times: {failure}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=50_000, help="default: 50000")
    requests = parser.parse_args().requests
    with tempfile.TemporaryDirectory(prefix="tfsumm-load-") as folder:
        for name in shipped.NAMES.values():
            publish(Path(folder, name), 1)
        server = ServerProcess(Path(folder))
        try:
            checks = run(server, requests)
        finally:
            server.kill()
    for claim, holds in checks.items():
        print(f"{'ok    ' if holds else 'FAILED'} {claim}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
