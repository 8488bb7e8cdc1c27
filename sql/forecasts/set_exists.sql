-- One row if these very forecasts are already stored.
select 1 from forecast_sets where set_id = $set_id limit 1
