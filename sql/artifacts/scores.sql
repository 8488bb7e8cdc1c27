-- One row per kind of forecast, horizon and model that a run scored, the best first.
select
    kind, horizon, model, round(rmse, 4) as rmse, round(mae, 4) as mae,
    round(deviance, 4) as deviance, printf('%+.2f%%', 100 * skill) as skill
from scores
where run_id = $run_id
order by kind, horizon, scores.deviance
