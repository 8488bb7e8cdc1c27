-- Adds one row that ties a run to a set of forecasts.
insert into forecast_sets
values ($run_id, $set_id, $model, $role, $kind, $scheme, $data_cutoff, $settings, now())
