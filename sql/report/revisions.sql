-- One row per count that a run found changed since the briefing before, largest change first.
select date, region, coalesce(label, region) as label, crime_type, previous, current, change
from run_revisions left join regions using (region)
where run_id = $run_id
order by abs(change) desc, date desc, region, crime_type
