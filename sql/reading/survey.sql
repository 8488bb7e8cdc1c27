-- One row: what a batch holds, and the middle of its points.
with usable as (
    select *, abs(lat) <= 90 and abs(lon) <= 180 and lat <> 0 as is_located
    from {rows} where drop_reason is null
)
select
    sum("count"),
    min(occurred_on),
    max(occurred_on),
    list(distinct crime_type),
    median(lon) filter (is_located),
    median(lat) filter (is_located)
from usable
