-- One row per alert of a run, the least probable first; or one row to say that it raised none.
select area, crime_type, observed, round(expected, 1) as expected, date as since
from (select * from alerts where run_id = $run_id and alert order by p_value)
union all
select 'Nothing unusual', null, null, null, min(date)
from alerts
where run_id = $run_id
having not bool_or(alert)
