"""The base of every table in crimecast.toml."""

from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

# Marks a choice among fixed words, which people type in any case: Annotated[Period, AnyCase].
AnyCase = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)

# People write `types = "Robbery"` for a list of one, and precinct 75 without quotes.
Labels = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


def suggestion(word: str, known: list[str]) -> str:
    """Point from a misspelt word to the nearest known one, or else to them all."""
    by_lower_case = {each.lower(): each for each in known}
    if close := get_close_matches(word.lower(), by_lower_case, n=1):
        return f"Did you mean '{by_lower_case[close[0]]}'?"
    return f"Choose from: {', '.join(known)}."


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        if isinstance(table, dict):
            for key in table:
                if key not in cls.model_fields:
                    known = list(cls.model_fields)
                    raise ValueError(f"unknown key '{key}'. {suggestion(key, known)}")
        return table
