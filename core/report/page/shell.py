"""Render a template into one self-contained page."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from crimecast.report.page import formats
from crimecast.report.page.vega import vega_bundle


@dataclass(frozen=True)
class Heading:
    title: str
    stamp: str  # the as-of date and the run's id
    simulated: bool


def write_page(
    path: Path,
    template: str,
    heading: Heading,
    data: dict[str, Any],
    scripts: Sequence[str] = (),
    **context: Any,
) -> None:
    """`template` and `scripts` are paths in crimecast.report. Scripts read `data` as DATA."""
    own = "\n".join(_asset(name) for name in ("page/page.js", *scripts))
    code = [vega_bundle(), own]
    environment = _environment()
    page = environment.get_template(template).render(
        heading=heading,
        data=data,
        style=_asset("page/page.css"),
        code=code,
        code_hashes=[_hash(each) for each in code],
        **context,
    )
    path.write_text(page, encoding="utf-8", newline="\n")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("crimecast.report", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= formats.FILTERS
    environment.globals["blank"] = formats.BLANK
    return environment


def _asset(name: str) -> str:
    return files("crimecast.report").joinpath(name).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    """The page's security policy lets only these scripts run."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
