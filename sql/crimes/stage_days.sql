-- One row per day of the batch and reason for dropping.
create or replace temp table staged_days as
select
    $load_id::integer as stored_in,
    occurred_on,
    drop_reason,
    count(*) as row_count,
    coalesce(sum(count), 0)::bigint as count,
    coalesce(sum(count) filter (lat <> 0 and lon <> 0), 0)::bigint as located,
    count(incident_id) as with_ids
from staged_rows
group by occurred_on, drop_reason
