-- One row per kind of forecast that a run scored, model, horizon and type.
select * exclude (run_id) from scores_by_type
where run_id = $run_id
order by kind, horizon, crime_type, model
