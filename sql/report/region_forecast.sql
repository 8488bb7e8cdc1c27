-- One row per span that has hot spots, region and type of a run's published forecast.
with spans as (select distinct horizon, periods from hot_spots where run_id = $run_id),

means as (
    select horizon, periods, area as region, crime_type, mean, q025, q10, q25, q75, q90, q975
    from totals
    where run_id = $run_id and level = 'region'
    union all
    select horizon, 1, region, crime_type, mean, q025, q10, q25, q75, q90, q975
    from forecasts
    where set_id = (select set_id from forecast_sets where run_id = $run_id and role = 'published')
)

select means.*, hot.rank as hot_spot_rank
from means
semi join spans using (horizon, periods)
left join (select * from hot_spots where run_id = $run_id) as hot
    using (horizon, periods, region, crime_type)
order by periods, horizon, region, crime_type
