-- One row per distinct site of a source's regional parts.
select distinct lat, lon, area, zone
from feature_observations
where part_id in (select part_id from feature_parts where source = $source and regional)
