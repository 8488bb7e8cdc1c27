"""What a user chooses about a topic fit, and the priors that they do not."""

from dataclasses import dataclass
from numbers import Integral

from crimecast.errors import CrimecastError

MODELS = ("joint", "counts-only", "two-step")
MAX_TOPICS = 1000
LONGEST_WARMUP = 750


@dataclass(frozen=True)
class Settings:
    topics: int = 20
    iterations: int | None = None  # exact sweeps, warm-up included; None runs to convergence
    chains: int = 4
    seed: int = 0
    model: str = "joint"
    extra_routes: bool = True  # False sends every word through a topic, as in plain LDA
    max_iterations: int = 5000  # the cap on a run to convergence

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise CrimecastError(
                f"There is no topic model called {self.model!r}. Choose from {', '.join(MODELS)}."
            )
        for name, least in (
            ("topics", 1),
            ("iterations", 1),
            ("chains", 1),
            ("seed", 0),
            ("max_iterations", 1),
        ):
            value = getattr(self, name)
            if name == "iterations" and value is None:
                continue
            if not isinstance(value, Integral) or value < least:
                raise CrimecastError(
                    f"Set {name} to a whole number from {least} up, not {value!r}."
                )
            object.__setattr__(self, name, int(value))
        if self.topics > MAX_TOPICS:
            raise CrimecastError(f"Ask for at most {MAX_TOPICS} topics, not {self.topics}.")

    @property
    def last_sweep(self) -> int:
        return self.iterations or self.max_iterations

    @property
    def warmup(self) -> int:
        """The first sweeps, whose draws are thrown away."""
        if self.iterations:
            return self.iterations // 2
        return min(LONGEST_WARMUP, self.max_iterations // 2)

    @property
    def uses_text(self) -> bool:
        return self.model != "counts-only"


@dataclass(frozen=True)
class Priors:
    """Pairs are the shape and rate of a Gamma distribution. docs/topic-model.md has the symbols."""

    word_smoothing: float = 0.01  # γ
    route_concentration: tuple[float, float] = (1.0, 1.0)  # λ
    first_activity: tuple[float, float] = (1.0, 1.0)  # α in the first period
    smoothness_shape: tuple[float, float] = (2.0, 1.0)  # a0
    smoothness_rate: tuple[float, float] = (1.0, 10.0)  # b0
    region_rate: tuple[float, float] = (1.0, 1.0)  # a, in units of one over the region's mean
