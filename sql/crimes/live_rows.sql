-- One row per current row on a covered day from a date on, with the load through which it is current.
select
    live_days.owner,
    live_days.day,
    label_id,
    coalesce(lat, 0) as lat,
    coalesce(lon, 0) as lon,
    coalesce(count, 0)::integer as count,
    if(incident_id is null, 0, hash(incident_id))::ubigint as id_hash
from crime_rows join live_days
    on crime_rows.load_id = live_days.load_id
    and occurred_on - date '1970-01-01' = live_days.day
where occurred_on >= $since
