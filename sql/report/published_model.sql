-- One row: the model that a run published, or that a backtest names first.
select model from forecast_sets where run_id = $run_id and role = 'published' limit 1
