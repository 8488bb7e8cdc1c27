-- One row per forecast of a period in [$start_date, $end_date), with its region and type as
-- positions on the panel's axes. Where an origin was forecast twice, the first forecast stands.
with first_sets as (
    select arg_min(set_id, stored_at) as set_id
    from forecast_sets
    where kind = $kind and scheme = $scheme
    group by model, data_cutoff
)
select
    model, horizon, date, mean, dispersion,
    region_axis.position - 1 as region,
    type_axis.position - 1 as crime_type
from forecasts
semi join first_sets using (set_id)
join unnest($regions::varchar[]) with ordinality as region_axis (name, position)
    on region_axis.name = forecasts.region
join unnest($crime_types::varchar[]) with ordinality as type_axis (name, position)
    on type_axis.name = forecasts.crime_type
where list_contains($horizons, horizon) and date >= $start_date and date < $end_date
