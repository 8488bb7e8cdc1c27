-- One row per check-in. Foursquare's research files give a time in UTC and the minutes to add.
create temporary view events as
select
    'check-ins' as feature,
    coalesce(
        date::date,
        (try_strptime(utc_time::varchar, '%a %b %d %H:%M:%S +0000 %Y') + to_minutes(minutes::bigint))::date
    ) as date,
    lat, lon, null::varchar as area, null::varchar as zone, 1 as weight, 1 as source_rows
from raw
