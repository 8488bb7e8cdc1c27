-- One row per kind of forecast that a run scored, model, horizon and tenth of the PIT.
select * exclude (run_id) from calibration
where run_id = $run_id
order by kind, horizon, model, pit_from
