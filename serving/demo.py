"""`make demo`: trains both models on the invented sample, serves them, calls them over gRPC."""

import subprocess
import sys

import tfsumm
from tfsumm.corpus.sample import generate
from tfsumm.inference.server import Server

UNSEEN_SEED = 3


def main() -> None:
    subprocess.run([sys.executable, "-m", "tfsumm.train"], check=True)
    with Server("runs/demo", port=0) as server:
        for name, language in (("summarunner", "en"), ("gsm", "zh")):
            texts = [item["text"] for item in generate(language, 2, UNSEEN_SEED)]
            with tfsumm.load(server.addresses[name]) as model:
                for text, summary in zip(texts, model.summarize(texts), strict=True):
                    print(f"\nAn invented text that it has never seen:\n{text}")
                    print(f"\n{server.addresses[name]} answers:\n{summary}")


if __name__ == "__main__":
    main()
