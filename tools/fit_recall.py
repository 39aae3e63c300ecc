#!/usr/bin/env python3
"""Fit the weights by which a prompt's hook decides to speak, and say how well they are calibrated.

usage: fit_recall.py RUTTER SESSIONS QUESTIONS UNRELATED DECISIONS

The files are those of score_sessions.py. Each prompt is put to `rutter recall` in a scratch home. It
should speak if a right session or commit is among the best three. It should not for an unrelated prompt,
for one that belongs to the other history, or for a prompt of under 35 characters that follows another.
Prints the two rows of crates/recall/src/moments/chance.rs, and their scores in five-fold cross-validation.
"""
import json
import math
import os
import random
import sys
from pathlib import Path
from typing import Any

from score_sessions import World, imported, outline, plain, rows, transcripts

Sample = tuple[list[float], bool]
SHORT_PROMPT, FOLDS, RIDGE = 35, 5, 0.03


def signs(candidate: dict[str, Any]) -> list[float]:
    found = candidate["signs"]
    logs = [math.log(found[name]) for name in ("words", "lead", "information")]
    return [1.0, *logs, found["known"], found["cosine"] or 0.0]


def best_three(world: World, prompt: str) -> list[dict[str, Any]]:
    return list(world.ask("recall", "--", prompt)["candidates"][:3])


def gather(binary: str, sessions: str, questions: str, unrelated: str, decisions: str) -> list[Sample]:
    asked, others = rows(questions), Path(unrelated).read_text().splitlines()
    data = json.loads(Path(decisions).read_text())
    reports = sorted({task["bug_report"] for task in data["tasks"]})
    typed = [prompt for file in sorted(Path(sessions).glob("*.jsonl")) for prompt in outline(file)["prompts"][1:]]
    samples: list[Sample] = []

    def speaks(best: list[dict[str, Any]], is_right: bool) -> None:
        samples.extend((signs(one), True) for one in best[:1] if is_right)

    def is_silent(world: World, prompts: list[str]) -> None:
        samples.extend((signs(one), False) for prompt in prompts for one in best_three(world, prompt)[:1])

    def answers(world: World, item: dict[str, Any]) -> None:
        best = best_three(world, item["question"])
        speaks(best, any(session[:8] in one["ref"] for one in best for session in item["sessions"]))

    world = imported(binary, sessions, embed=False)
    for item in asked:
        answers(world, item)
    is_silent(world, others + reports + sorted({prompt for prompt in typed if len(prompt) < SHORT_PROMPT})[::3])

    # A user's first hour: a history of three sessions.
    chance, files = random.Random(1), sorted(Path(sessions).glob("*.jsonl"))
    for item in asked[::3]:
        world = World(binary)
        world.commit([{"message": "Start"}])
        few = [Path(sessions, f"{item['sessions'][0]}.jsonl"), *chance.sample(files, 2)]
        world.take_in({file.name: file.read_text() for file in few}, embed=False)
        answers(world, item)
        is_silent(world, chance.sample(others + reports, 2))

    noise = [{"message": message} for message in data["commits"]]
    for source in ("conversation", "history", "nowhere"):
        tasks = [task for task in data["tasks"] if task["source"].startswith(source)]
        world = World(binary)
        world.commit(noise + [{"message": message} for task in tasks for message in task.get("commits", [])])
        chats = data["decoys"] + [chat for task in tasks for chat in task.get("chats", [])]
        world.take_in(transcripts(chats), embed=False)
        for task in tasks:
            told = plain(json.dumps(task.get("chats", []) + task.get("commits", []), ensure_ascii=False))
            best = best_three(world, task["bug_report"])
            speaks(best, any(plain(one["text"].split("\n")[0])[:40] in told for one in best))
    is_silent(world, reports + others[::2] + [item["question"] for item in asked[::3]])
    return samples


def predict(weights: list[float], values: list[float]) -> float:
    odds = sum(weight * value for weight, value in zip(weights, values, strict=True))
    return 1 / (1 + math.exp(-max(odds, -50)))


def solve(equations: list[list[float]]) -> list[float]:
    """Gauss-Jordan elimination. Each row ends in its right-hand side."""
    for at in range(len(equations)):
        pivot = [value / equations[at][at] for value in equations[at]]
        equations = [pivot if number == at else [value - row[at] * part for value, part in zip(row, pivot, strict=True)]
                     for number, row in enumerate(equations)]
    return [row[-1] for row in equations]


def fit(samples: list[Sample]) -> list[float]:
    """Logistic regression, by Newton's method."""
    weights = [0.0] * len(samples[0][0])
    for _ in range(25):
        found = [(predict(weights, values), values, wanted) for values, wanted in samples]
        equations = [[*(sum(p * (1 - p) * v[i] * v[j] for p, v, _ in found) + RIDGE * (i == j) for j in range(len(weights))),
                      sum((p - wanted) * v[i] for p, v, wanted in found) + RIDGE * weight] for i, weight in enumerate(weights)]
        weights = [weight - step for weight, step in zip(weights, solve(equations), strict=True)]
    return weights


def report(name: str, samples: list[Sample]) -> None:
    print(f"const {name}: [f32; 6] = {[round(weight, 2) for weight in fit(samples)]};")
    held_out = []
    for fold in range(FOLDS):
        weights = fit([one for number, one in enumerate(samples) if number % FOLDS != fold])
        held_out += [(predict(weights, values), wanted) for values, wanted in samples[fold::FOLDS]]
    for low, high in ((0, 0.25), (0.25, 0.6), (0.6, 0.9), (0.9, 1.01)):
        band = [wanted for chance, wanted in held_out if low <= chance < high]
        print(f"  held out, a chance from {low:.0%}: right to speak for {sum(band)} of {len(band)}")


def main() -> None:
    if len(sys.argv) != 6:
        sys.exit(__doc__)
    samples = gather(os.path.abspath(sys.argv[1]), *sys.argv[2:])
    report("WITH_MEANING", samples)
    report("BY_WORDS", [([*values[:-1], 0.0], wanted) for values, wanted in samples])


if __name__ == "__main__":
    main()
