-- One row per feature, date and site with any event. The caller makes the view `events`. Rows with
-- no date are left out; a point that cannot be real is kept as an event with no point.
with located as (
    select *, abs(lat) <= 90 and abs(lon) <= 180 and lat != 0 and lon != 0 as has_point
    from events
)
select
    feature,
    date,
    case when has_point then round(lat, $decimals) end as lat,
    case when has_point then round(lon, $decimals) end as lon,
    area,
    zone,
    sum(weight)::double as value,
    sum(source_rows)::bigint as source_rows
from located
where date is not null and feature is not null
group by all
limit $limit
