"""The charting library, as one script."""

from contextlib import suppress
from functools import cache
from importlib.metadata import version
from uuid import uuid4

import vl_convert
from platformdirs import user_cache_path


@cache
def vega_bundle() -> str:
    """Bundling takes longer than the rest of a report, so the user's cache keeps the result."""
    kept = user_cache_path("crimecast") / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return kept.read_text(encoding="utf-8")
    bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    with suppress(OSError):  # a service account may have nowhere to keep it
        kept.parent.mkdir(parents=True, exist_ok=True)
        unfinished = kept.with_suffix(f".{uuid4().hex}")
        unfinished.write_text(bundle, encoding="utf-8", newline="\n")
        unfinished.replace(kept)
    return bundle
