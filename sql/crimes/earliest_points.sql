-- One row per distinct point among the batch's earliest rows.
select distinct lat, lon
from (
    select lat, lon
    from staged_rows
    where occurred_on >= $start and drop_reason is null
        and lat <> 0 and lon <> 0 and abs(lat) <= 90 and abs(lon) <= 180
    order by occurred_on, hash(lat, lon)
    limit 300
)
