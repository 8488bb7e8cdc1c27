-- One row per source: what became of its rows. The second to fourth figures sum to the first.
with outcomes as (
    select
        source,
        sum(row_count)::bigint as rows_read,
        coalesce(sum(row_count) filter (outcome = 'loaded'), 0)::bigint as rows_loaded,
        coalesce(sum(row_count) filter (outcome = 'duplicate'), 0)::bigint as rows_duplicate,
        coalesce(sum(row_count) filter (outcome = 'dropped'), 0)::bigint as rows_dropped
    from row_fates
    group by source
),
reasons as (
    select source, string_agg(reason || ': ' || rows, '; ' order by rows desc, reason) as reasons
    from (select source, reason, sum(row_count) as rows from row_fates where outcome <> 'loaded' group by all)
    group by source
),
unlocated as (
    select source, sum(count)::bigint as crimes
    from region_months
    where region = 'unlocated' and wanted
    group by source
)
select
    source,
    coalesce(rows_read, 0) as rows_read,
    coalesce(rows_loaded, 0) as rows_loaded,
    coalesce(rows_duplicate, 0) as rows_duplicate,
    coalesce(rows_dropped, 0) as rows_dropped,
    coalesce(unlocated.crimes, 0) as crimes_unlocated,
    first_day,
    last_day,
    coalesce(reasons, '') as reasons
from source_coverage
left join outcomes using (source)
left join reasons using (source)
left join unlocated using (source)
order by source
