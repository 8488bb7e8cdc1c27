-- One row per row of a file read as crimes are, on the day that it was reported if that is given.
create temporary view labelled as
select
    case when drop_reason is null then greatest(occurred_on, reported_on) end as date,
    crime_type as label, lat, lon, area, count as weight, 1 as source_rows
from raw
