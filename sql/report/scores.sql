-- One row per kind of forecast that a run scored, model and horizon.
select * exclude (run_id) from scores
where run_id = $run_id
order by kind, horizon, deviance, model
