"""Read crimecast.toml, and explain what is wrong with it."""

import tomllib
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from crimecast.config.schema import Config
from crimecast.errors import CrimecastError


def read_config(path: Path) -> Config:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise CrimecastError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    return parse_config(text, path)


def parse_config(text: str, path: Path) -> Config:
    try:
        return Config.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise CrimecastError(f"{path} is not valid TOML: {error}") from error
    except ValidationError as error:
        problems = "\n".join(f"  {_describe(problem)}" for problem in error.errors())
        # Not chained: pydantic's own message quotes the values, and one could be a key.
        raise CrimecastError(f"{path} has settings to correct:\n{problems}") from None


def _describe(problem: ErrorDetails) -> str:
    steps = (f"#{step + 1}" if isinstance(step, int) else step for step in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    return f"{'.'.join(steps) or 'top level'}: {message}"
