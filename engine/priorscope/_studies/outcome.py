"""What a job sends back: small enough to cross a network, and storable without pickle."""

import json
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np

from priorscope._analysis import Band, Curve, Estimate, Scores
from priorscope._arrays import Floats


@dataclass(frozen=True, eq=False)
class Outcome:
    converged: bool
    message: str
    draws: int  # that the scores rest on
    doubts: list[str] = field(default_factory=list)  # why it is not reliable, or not exact
    rhat: float | None = None
    ess: float | None = None
    wall_share: float | None = None
    figures: dict[str, float] = field(default_factory=dict)  # of maximum likelihood, or evidence
    hyperparameters: list[dict[str, Any]] = field(default_factory=list)
    scores: dict[str, Scores] = field(default_factory=dict)
    curve: Curve | None = None
    fitted: Estimate | None = None  # at every training row
    units: Floats | None = None  # of a maximum-likelihood fit, along the curve
    followed: Band | None = None  # with one row
    sample: Floats | None = None  # enough draws to average its predictions with other models'
    profile: Floats | None = None  # from which a gap is measured

    def write(self, file: IO[bytes]) -> None:
        parts = {"curve": self.curve, "fitted": self.fitted, "followed": self.followed}
        tables = {"units": self.units, "sample": self.sample, "profile": self.profile}
        plain = {k: v for k, v in vars(self).items() if k not in ("scores", *tables, *parts)}
        arrays: dict[str, Any] = {"plain": json.dumps([plain, list(self.scores)])}
        for owner, part in {**self.scores, **parts}.items():
            arrays |= {f"{owner}.{name}": each for name, each in vars(part).items()} if part else {}
        arrays |= {name: each for name, each in tables.items() if each is not None}
        np.savez(file, **arrays)

    @classmethod
    def read(cls, file: IO[bytes]) -> "Outcome":
        arrays = dict(np.load(file, allow_pickle=False))
        plain, scored = json.loads(arrays["plain"].item())

        def part(owner: str) -> dict[str, Any]:
            prefix = f"{owner}."
            return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}

        return cls(
            **plain,
            scores={name: Scores(**part(name)) for name in scored},
            curve=Curve(**part("curve")) if part("curve") else None,
            fitted=Estimate(**part("fitted")) if part("fitted") else None,
            units=arrays.get("units"),
            followed=Band(**part("followed")) if part("followed") else None,
            sample=arrays.get("sample"),
            profile=arrays.get("profile"),
        )
