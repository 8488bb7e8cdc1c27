-- One row per window fetched from a source.
select window_key, start_date, end_date, settings, signature, stamp, crimes
from fetched_windows
where source = $source
