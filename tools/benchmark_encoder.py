#!/usr/bin/env python3
"""Compare rutter's encoder with onnxruntime's int8 MiniLM on passages from a vault.

Needs onnxruntime, tokenizers 1.x, numpy and huggingface_hub, and Linux for the CPU times:

    cargo build --release --example embed
    tools/benchmark_encoder.py target/release/examples/embed VAULT --models MODELS

To hold both engines to AVX2, build the example `without_avx512` and name its library in LD_PRELOAD.

The engines take turns on the same passages, tokenising included. onnxruntime is run in several
ways, since its best depends on the machine. Cosines are to onnxruntime's f32 model.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256

os.environ["TOKENIZERS_PARALLELISM"] = "false"
# Imported by name, so that the file can be type-checked where they are not installed.
hub, numpy, onnxruntime, tokenizers = map(
    import_module, ["huggingface_hub", "numpy", "onnxruntime", "tokenizers"]
)

# Vectors, wall seconds and CPU seconds.
Result = tuple[Any, float, float]
Engine = Callable[[list[str]], Result]


def sample_passages(vault: Path, tokenizer: Any, count: int) -> list[str]:
    """One run of 400 to 1,000 characters from each of some notes, if the model reads it whole."""
    chance = random.Random(0)
    notes = sorted(vault.rglob("*.md"))
    chance.shuffle(notes)
    passages: list[str] = []
    for note in notes:
        text = note.read_text(errors="replace")
        length = chance.randrange(400, 1000)
        start = chance.randrange(max(1, len(text) - length))
        passage = text[start : start + length]
        if len(tokenizer.encode(passage).ids) <= MAX_TOKENS:
            passages.append(passage)
        if len(passages) == count:
            break
    return passages


def onnx_engine(file: str, tokenizer: Any, threads: int, workers: int, batch: int) -> Engine:
    """`workers` calls at a time, each on `threads` threads and `batch` texts of similar length."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(hub.hf_hub_download(ONNX_MODEL, file), options)

    def embed_batch(texts: list[list[int]]) -> Any:
        longest = max(map(len, texts))
        ids = numpy.array([text + [0] * (longest - len(text)) for text in texts], dtype="int64")
        mask = (ids != 0).astype("int64")
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
        states = session.run(None, inputs)[0]
        sums = (mask[:, None, :].astype("float32") @ states)[:, 0]
        return sums / numpy.linalg.norm(sums, axis=1, keepdims=True)

    def embed(passages: list[str]) -> Result:
        wall, cpu = time.perf_counter(), time.process_time()
        ids = [tokenizer.encode(passage).ids for passage in passages]
        order = sorted(range(len(ids)), key=lambda index: len(ids[index]))
        batches = [[ids[i] for i in order[at : at + batch]] for at in range(0, len(ids), batch)]
        with ThreadPoolExecutor(workers) as pool:
            vectors = numpy.concatenate(list(pool.map(embed_batch, batches)))
        return vectors[numpy.argsort(order)], time.perf_counter() - wall, time.process_time() - cpu

    return embed


def rutter_engine(command: list[str], threads: int) -> Engine:
    """The process ends with this one, when its input closes."""
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    )

    def cpu_seconds() -> float:
        tasks = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9

    def embed(passages: list[str]) -> Result:
        assert process.stdin and process.stdout
        before = cpu_seconds()
        print(json.dumps(passages), file=process.stdin, flush=True)
        reply = json.loads(process.stdout.readline())
        return numpy.array(reply["vectors"]), reply["seconds"], cpu_seconds() - before

    return embed


def time_a_query(command: list[str]) -> None:
    walls, cpus = [], []
    for _ in range(21):
        started = time.perf_counter()
        query = "why did we choose one index for each folder?"
        with subprocess.Popen([*command, query], stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit("the query failed")
        walls.append(1000 * (time.perf_counter() - started))
        cpus.append(1000 * (usage.ru_utime + usage.ru_stime))
    wall, cpu = statistics.median(walls), statistics.median(cpus)
    print(f"\nA whole process that embeds one query: {wall:.1f} ms, {cpu:.1f} ms of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the encoder's `embed` example")
    parser.add_argument("vault", type=Path)
    parser.add_argument("--models", required=True, help="rutter's models folder")
    parser.add_argument("--passages", type=int, default=96)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    settings = tokenizers.Tokenizer.from_file(hub.hf_hub_download(MODEL, "tokenizer.json"))
    settings.padding = settings.truncation = None
    tokenizer = settings.compile()
    passages = sample_passages(arguments.vault, tokenizer, arguments.passages)
    tokens = sum(len(tokenizer.encode(passage).ids) for passage in passages)
    reference, _, _ = onnx_engine("onnx/model.onnx", tokenizer, 1, 1, 1)(passages)

    command, int8 = [arguments.binary, arguments.models, MODEL], "onnx/model_quantized.onnx"
    engines = {
        "1 | rutter": rutter_engine(command, 1),
        "1 | onnxruntime, batches of 1": onnx_engine(int8, tokenizer, 1, 1, 1),
        "1 | onnxruntime, batches of 4": onnx_engine(int8, tokenizer, 1, 1, 4),
        "2 | rutter": rutter_engine(command, 2),
        "2 | onnxruntime, batches of 4": onnx_engine(int8, tokenizer, 2, 1, 4),
        "2 | onnxruntime, two calls at once": onnx_engine(int8, tokenizer, 1, 2, 1),
    }
    for engine in engines.values():
        engine(passages[:8])
    rounds = [[engine(passages) for engine in engines.values()] for _ in range(arguments.rounds)]

    print(f"{len(passages)} passages, {tokens} tokens; medians of {arguments.rounds} rounds\n")
    print("| Threads | Engine | Tokens/s | Tokens/CPU s | Mean cosine | Lowest cosine |")
    print("|---|---|---|---|---|---|")
    for name, results in zip(engines, zip(*rounds, strict=True), strict=True):
        vectors, walls, cpus = zip(*results, strict=True)
        speeds = [f"{tokens / statistics.median(times):,.0f}" for times in (walls, cpus)]
        cosines = (vectors[0] * reference).sum(axis=1)
        print(f"| {name} | {' | '.join(speeds)} | {cosines.mean():.4f} | {cosines.min():.4f} |")
    time_a_query(command)


if __name__ == "__main__":
    main()
