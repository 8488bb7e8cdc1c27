-- One row per kind of forecast that a run scored, model, horizon and region.
select * exclude (run_id) from scores_by_region
where run_id = $run_id
order by kind, horizon, region, model
