"""Option types that several commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from crimecast.errors import CrimecastError

Folder = Annotated[Path, Parameter(help="The project's folder. It is made if absent.")]
ListOption = list[str] | None  # repeated, or separated by commas


def words(option: ListOption) -> list[str] | None:
    return [
        word.strip() for each in option or [] for word in each.split(",") if word.strip()
    ] or None


def numbers(option: ListOption, name: str) -> list[int] | None:
    given = words(option)
    if given and not all(word.isdecimal() for word in given):
        raise CrimecastError(f"{name} takes whole numbers such as 1,7, not '{','.join(given)}'.")
    return [int(word) for word in given] if given else None


def pairs(option: list[str] | None, name: str) -> dict[str, str]:
    if bad := [each for each in option or [] if "=" not in each]:
        raise CrimecastError(f"{name} takes ROLE=NAME, such as date=Occurred, not '{bad[0]}'.")
    split = (each.split("=", 1) for each in option or [])
    return {role.strip().lower(): column for role, column in split}
