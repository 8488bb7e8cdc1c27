-- One row per row of a crime file, or per cell of a wide one, with the columns of a batch.
-- It follows `with typed as (...)`.
, source_rows as (select {columns} from typed)
select
    case when "date" between '1901-01-01' and '2199-12-31' then "date" end as occurred_on,
    case when reported between '1901-01-01' and '2199-12-31' then reported end as reported_on,
    coalesce("type", 'Unspecified') as crime_type,
    region as area,
    region_code as area_code,
    case when isfinite(lat) and isfinite(lon) then lat end as lat,
    case when isfinite(lat) and isfinite(lon) then lon end as lon,
    id as incident_id,
    case when "count" between 0 and 1e9 then "count"::bigint end as "count",
    case
        when {is_total} then 'total of other rows'
        when date_unread is not null then 'unreadable date'
        when "date" is null then 'no date'
        when occurred_on is null then 'impossible date'
        when count_unread is not null or "count" is null then 'blank count'
        when "count" not between 0 and 1e9 then 'impossible count'
    end as drop_reason
from source_rows
