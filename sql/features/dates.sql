-- One row per date on which these parts hold a feature.
select distinct date
from feature_observations
where feature = $feature and part_id in (select unnest($parts::integer[]))
order by date
