-- One row per row of `labelled`, under the feature that `features_of` gives its label.
create temporary view events as
select feature, date, lat, lon, area, null::varchar as zone, weight, source_rows
from labelled
join features_of using (label)
