#!/usr/bin/env python3
"""Fits the weights in the router's confidence.rs, and scores them by cross-validation. README.md says how to run it."""

from __future__ import annotations

import argparse
import json
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

SIGNALS = ["words", "pairs", "name", "summary", "closest", "centre"]
NONE_TERMS = ["base", "per_log_stems", "per_shortness", "per_log_pool"]
BASE = 2 * len(SIGNALS)  # the weights are those of a short task, of a long one, and then of "no skill fits"
# As in the router.
MOST_STEMS, EVEN_STEMS, POOL_PADDING, SHORTLIST, CONTENDERS, GATE = 150, 10, 8, 30, 10, 0.65
SHARPENING = 0.4
CAUTION = 0.25  # added to the fitted logit of "no skill fits"
SMALLER_POOL_WEIGHT = 0.25  # what a task counts for in each random library, against its whole one
PENALTY, FOLDS = 2e-5, 6


class Cases(NamedTuple):
    """One task in one library on each row. The last option is that no skill fits."""

    features: Tensor  # row, option, weight
    is_option: Tensor
    is_right: Tensor
    counts_for: Tensor
    sharpness: Tensor
    is_whole: Tensor
    file: Tensor
    fold: Tensor


def length_of(row: dict[str, Any]) -> tuple[int, float]:
    """The task's stems, and its shortness."""
    stems = min(max(row["stems"], 1), MOST_STEMS)
    return stems, EVEN_STEMS / (EVEN_STEMS + stems)


def features_of(row: dict[str, Any]) -> Tensor:
    stems, shortness = length_of(row)
    features = torch.zeros(SHORTLIST + 1, BASE + len(NONE_TERMS))
    for at, (_, evidence) in enumerate(row["skills"]):
        signals = torch.tensor([evidence[name] ** 0.5 if name == "pairs" else evidence[name] for name in SIGNALS])
        features[at, :BASE] = torch.cat([shortness * signals, (1 - shortness) * signals])
    logs = torch.tensor([stems + 2.0, row["pool"] + POOL_PADDING]).log()
    features[-1, BASE:] = torch.tensor([1, logs[0], shortness, logs[1]])
    return features


def read_cases(files: list[Path]) -> Cases:
    """Each file counts for the square root of its size. A fold holds whole sources if a file has several, else skills."""
    columns: list[tuple[Any, ...]] = []
    for number, file in enumerate(files):
        rows = [json.loads(line) for line in file.read_text().splitlines()]
        sources = sorted({row["set"] for row in rows if row["expected"]})
        for row in rows:
            rights = [is_right for is_right, _ in row["skills"]]
            padding = [False] * (SHORTLIST - len(rights))
            is_option, is_right = [True] * len(rights) + padding + [True], rights + padding + [not row["expected"]]
            counts_for = (1 if row["is_whole"] else SMALLER_POOL_WEIGHT) / len(rows) ** 0.5
            by_source = len(sources) > 1 and row["expected"]
            group = (
                sources.index(row["set"]) if by_source else zlib.crc32(str(row["expected"] or row["stems"]).encode())
            )
            sharpness, place = 1 + SHARPENING * length_of(row)[1] ** 3, (row["is_whole"], number, group % FOLDS)
            columns.append((features_of(row), is_option, is_right, counts_for, sharpness, *place))
    features, *others = zip(*columns)
    return Cases(torch.stack(features).double(), *(torch.tensor(column) for column in others))


def select(cases: Cases, rows: Tensor) -> Cases:
    return Cases(*(column[rows] for column in cases))


def logits_of(cases: Cases, weights: Tensor) -> Tensor:
    return (cases.features @ weights).masked_fill(~cases.is_option, -1e4)


def fit(cases: Cases) -> Tensor:
    """By maximum likelihood. A task whose skill is not on the shortlist says nothing about the weights."""
    cases = select(cases, cases.is_right.any(1))
    free = torch.ones(cases.features.shape[2], dtype=torch.double, requires_grad=True)
    optimizer = torch.optim.LBFGS([free], max_iter=400, line_search_fn="strong_wolfe")

    def weights() -> Tensor:
        """No signal may count against a skill."""
        return torch.cat([free[:BASE].square(), free[BASE:]])

    def loss() -> Tensor:
        optimizer.zero_grad()
        logits = logits_of(cases, weights())
        losses = logits.logsumexp(1) - logits.masked_fill(~cases.is_right, -1e4).logsumexp(1)
        penalty = PENALTY * (weights().square().sum() - free[BASE].square())
        total = losses @ cases.counts_for.double() / cases.counts_for.sum() + penalty
        total.backward()
        return total

    optimizer.step(loss)
    fitted = weights().detach()
    fitted[BASE] += CAUTION
    return fitted


def scores(cases: Cases, logits: Tensor) -> str:
    logits = logits * cases.sharpness[:, None]
    best, order = logits[:, :-1].topk(CONTENDERS)
    is_matched = torch.column_stack([best, logits[:, -1]]).softmax(1)[:, 0] >= GATE
    hits, fits = cases.is_right.gather(1, order), ~cases.is_right[:, -1]
    shares = {
        "first": hits[fits, 0],
        "in the top five": hits[fits, :5].any(1),
        "matches right": hits[fits & is_matched, 0],
        "matched": is_matched[fits],
        "no-fit matched": is_matched[~fits],
    }
    return ", ".join(f"{name} {share.float().mean():.1%}" for name, share in shares.items())


def main(files: list[Path]) -> None:
    cases = read_cases(files)
    weights = fit(cases)
    fitted = logits_of(cases, weights)
    validated = torch.zeros_like(fitted)
    for left_out in (cases.fold == fold for fold in range(FOLDS)):
        validated[left_out] = logits_of(select(cases, left_out), fit(select(cases, ~left_out)))
    for number, file in enumerate(files):
        rows = cases.is_whole & (cases.file == number)
        print(f"{file.name}: {scores(select(cases, rows), fitted[rows])}")
        print(f"{file.name}, cross-validated: {scores(select(cases, rows), validated[rows])}")
    values = iter(weights.tolist())
    for constant, names in (("SHORT", SIGNALS), ("LONG", SIGNALS), ("NONE_WITH_MEANING", NONE_TERMS)):
        print(f"{constant}: {', '.join(f'{name}: {next(values):.2f}' for name in names)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("evidence", type=Path, nargs="+", help="what the router's `evidence` example printed")
    main(parser.parse_args().evidence)
