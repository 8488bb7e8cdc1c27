-- One row per current row on a covered day from a date on. A blank count is -1.
select
    live_days.owner,
    live_days.day,
    label_id,
    coalesce(lat, 0) as lat,
    coalesce(lon, 0) as lon,
    if(label_id in (select label_id from row_labels where drop_reason is not null), -1, count) as count,
    if(incident_id is null, 0, hash(incident_id))::ubigint as id
from crime_rows
join loads using (load_id)
join live_days
    on crime_rows.load_id = live_days.load_id
    and occurred_on - date '1970-01-01' = live_days.day
    and if(window_by = 'reported', reported_on, occurred_on) - date '1970-01-01' = live_days.filed
where occurred_on >= $since
    and label_id not in (select label_id from row_labels where drop_reason <> 'blank count')
