-- One row of forecasts.csv per model, origin, date, region and type in a run. `observed` is null
-- until the period is covered and settled.
with wanted as (
    select forecasts.*
    from forecasts
    where set_id in (select set_id from forecast_sets where run_id = $run_id)
)
select
    model, origin, wanted.date, horizon, wanted.region, wanted.crime_type,
    mean, q025, q10, q25, q50, q75, q90, q975,
    case
        when start_date is not null and wanted.date < coalesce(provisional_from, 'infinity')
        then coalesce(counts.count, 0)
    end as observed,
    label as region_label
from wanted
cross join count_settings
left join regions on regions.region = wanted.region
left join counts
    on counts.date = wanted.date
    and counts.region = wanted.region
    and counts.crime_type = wanted.crime_type
left join coverage
    on coverage.region = wanted.region
    and coverage.crime_type = wanted.crime_type
    and wanted.date >= start_date
    and wanted.date < end_date
order by model, origin, horizon, wanted.region, wanted.crime_type
