from datetime import date

import numpy as np

from crimecast.periods import Calendar
from crimecast.report.summaries import lapse_notes
from crimecast.tensors.panel import Panel, Regions


def test_a_type_whose_counts_stop_early_is_named():
    counts = np.ones((2, 20, 2))
    counts[:, 10:, 1] = np.nan
    panel = Panel(Calendar(), date(2024, 1, 1), Regions(("a", "b")), ("Arson", "Theft"), counts)
    [note] = lapse_notes(panel)
    assert note.endswith("origin: Theft (2024-01-10).")
    assert not lapse_notes(panel.until(9))
