-- One row per type and span of a run's published forecast, for the whole city.
select
    model, crime_type, horizon, periods, date, last_date, mean, q025, q10, q25, q75, q90, q975
from totals
where run_id = $run_id and level = 'city'
order by periods, horizon, crime_type
