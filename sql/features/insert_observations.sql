-- One row per row of `new_observations`, sorted so that reading one feature skips the others.
insert into feature_observations
select $part_id, feature, date, lat, lon, area, zone, value, source_rows
from new_observations
order by feature, date
