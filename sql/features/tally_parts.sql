-- Counts, for each part, the source's rows that lost to another part or lie in no region.
with superseded as (
    select part_id, sum(source_rows) as source_rows
    from feature_observations as used
    semi join feature_overlaps as lost
        on lost.part_id = used.part_id
        and lost.feature = used.feature
        and coalesce(lost.area = coalesce(lower(used.area), ''), true)
        and coalesce(used.date >= lost.start_date and used.date < lost.end_date, true)
    group by part_id
),
unplaced as (
    select part_id, sum(source_rows) as source_rows
    from feature_observations as used
    join feature_parts as part using (part_id)
    anti join feature_sites as site
        on site.source = part.source
        and site.lat is not distinct from used.lat
        and site.lon is not distinct from used.lon
        and site.area is not distinct from used.area
        and site.zone is not distinct from used.zone
    where part.regional
    group by part_id
)
update feature_parts
set rows_superseded = coalesce((select source_rows from superseded where superseded.part_id = feature_parts.part_id), 0),
    rows_unplaced = coalesce((select source_rows from unplaced where unplaced.part_id = feature_parts.part_id), 0)
