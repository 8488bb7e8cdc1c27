-- One row per day, label and small square in a portal's reply, at the middle of the square.
create temporary view labelled as
select
    day::timestamp::date as date,
    coalesce(label::varchar, '') as label,
    (north::double + 0.5) / {squares_per_degree} as lat,
    (east::double + 0.5) / {squares_per_degree} as lon,
    area::varchar as area,
    events::bigint as weight,
    events::bigint as source_rows
from raw
