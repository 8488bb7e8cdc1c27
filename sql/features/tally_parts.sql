-- Counts, for each part, the source's rows that lost to another part or lie in no region.
update feature_parts
set rows_superseded = tally.superseded, rows_unplaced = tally.unplaced
from (
    select
        part_id,
        coalesce(sum(source_rows) filter (superseded), 0) as superseded,
        coalesce(sum(source_rows) filter (regional and site.source is null), 0) as unplaced
    from feature_rows as observation
    join feature_parts as part using (part_id)
    left join (select distinct source, lat, lon, area, zone from feature_sites) as site
        on site.source = part.source
        and site.lat is not distinct from observation.lat
        and site.lon is not distinct from observation.lon
        and site.area is not distinct from observation.area
        and site.zone is not distinct from observation.zone
    group by part_id
) as tally
where tally.part_id = feature_parts.part_id
