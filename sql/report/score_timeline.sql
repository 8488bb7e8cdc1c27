-- One row per kind of forecast that a run scored, model, horizon, period and type.
select * exclude (run_id) from score_timeline
where run_id = $run_id
order by kind, horizon, model, date, crime_type
