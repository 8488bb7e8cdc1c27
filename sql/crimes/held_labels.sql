-- One row per load and combination of words that it holds, earliest first.
select
    load_id, label_id,
    coalesce(crime_type, '') as crime_type,
    coalesce(area, '') as area,
    coalesce(area_code, '') as area_code,
    first_date - date '1970-01-01' as first_day,
    last_date - date '1970-01-01' as last_day,
    count
from load_labels join row_labels using (label_id)
where list_contains($loads, load_id)
order by first_day, load_id, crime_type, area, area_code
