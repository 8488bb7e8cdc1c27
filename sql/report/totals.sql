-- One row per area, type and span of a run's published forecast.
select * exclude (run_id) from totals
where run_id = $run_id
order by level, periods, horizon, area, crime_type
