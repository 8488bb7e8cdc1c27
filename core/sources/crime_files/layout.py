"""How a crime file is laid out."""

from dataclasses import dataclass, field
from typing import Literal

from crimecast.config.files import Role

Shape = Literal["incidents", "long counts", "wide counts"]
Heading = Literal["date", "month", "type", "region"]


@dataclass
class Layout:
    columns: dict[Role, str] = field(default_factory=dict)
    shape: Shape = "incidents"
    stacked: tuple[str, ...] = ()  # a wide table's columns of counts
    headings: Heading | None = None  # the role that their headings fill
    other_labels: tuple[str, ...] = ()  # looked at only to tell subtotals, and never kept
    notes: list[str] = field(default_factory=list)

    def describe(self) -> str:
        chosen = [f"{role} = {column}" for role, column in self.columns.items()]
        if self.stacked:
            first, last = self.stacked[0], self.stacked[-1]
            chosen.append(f"{self.headings} = the {len(self.stacked)} columns {first} to {last}")
        return ", ".join(chosen)
