-- Two rows per trip: its pick-up and its drop-off. `fleet` is one of four fixed words.
create temporary view events as
select '{fleet} taxi pick-ups' as feature, pickup_date as date, pickup_lat::double as lat,
    pickup_lon::double as lon, null::varchar as area,
    pickup_zone::bigint::varchar as zone, 1 as weight, 1 as source_rows
from raw
union all
select '{fleet} taxi drop-offs', dropoff_date::date, dropoff_lat::double,
    dropoff_lon::double, null,
    dropoff_zone::bigint::varchar, 1, 0
from raw
where pickup_date is not null
