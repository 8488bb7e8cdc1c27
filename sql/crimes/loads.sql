-- One row per load of these sources by a time, oldest first, with dates as days since 1970.
-- A rolling export's first day is often cut short, and then the earlier load's is the whole one.
-- A load whose file was read again under other settings is left with an empty window.
with known as (
    from loads where list_contains($sources, source) and loaded_at <= $known_at
),
first_days as (
    select
        known.load_id, known.source, content, occurred_on,
        sum(row_count) as rows, occurred_on = start_date as is_first
    from known join load_days using (load_id)
    where not vouched and grain = 'day' and layout = 'incidents' and occurred_on < end_date
        and occurred_on >= start_date and occurred_on in (select start_date from known)
    group by all
),
cut_short as (
    select later.load_id
    from first_days as later join first_days as earlier using (source, occurred_on)
    where later.is_first and not earlier.is_first
        and earlier.load_id < later.load_id and earlier.rows > later.rows
        and (earlier.content = later.content) is not true
)
select
    load_id, source, loaded_at, grain, layout, dates_mean, vouched, has_ids,
    start_date - date '1970-01-01' + (load_id in (from cut_short))::integer as start,
    if(
        content is not null and load_id < max(load_id) over (partition by source, content),
        start_date,
        end_date
    ) - date '1970-01-01' as stop,
    centre_lat, centre_lon, reach_km, points_seen, notes
from known
order by load_id
