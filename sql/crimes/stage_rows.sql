-- One row per row of the batch, typed. Only the allow-listed columns go further.
create or replace temp view staged_rows as
select
    occurred_on::date as occurred_on,
    reported_on::date as reported_on,
    crime_type::varchar as crime_type,
    area::varchar as area,
    area_code::varchar as area_code,
    lat::double as lat,
    lon::double as lon,
    incident_id::varchar as incident_id,
    count::bigint as count,
    coalesce(drop_reason::varchar, case
        when occurred_on is null then 'no date'
        when count is null then 'blank count'
        when count::bigint < 0 then 'negative count'
    end) as drop_reason
from batch_rows
