-- One row per loaded part of these sources, in their order, with the days that it covers.
select part.*, coalesce(runs.coverage, [])
from feature_parts as part
left join (
    select part_id, list((start_date, end_date) order by start_date) as coverage
    from feature_coverage
    where start_date is not null
    group by part_id
) as runs using (part_id)
where list_contains($sources::varchar[], part.source)
order by list_position($sources::varchar[], part.source), part.part
