-- One row per source in use: a file as it was last read, or all that a connector has sent.
with stored as (
    select source, load_number, count(*) as rows_stored from source_articles group by all
),

current as (select source, load_number, count(*) as rows_current from articles group by all),

totals as (
    select
        text_sources.source,
        rows_dropped,
        coalesce(sum(rows_stored), 0)::bigint as rows_stored,
        coalesce(sum(rows_current), 0)::bigint as rows_loaded
    from text_sources
    left join (stored left join current using (source, load_number)) as loads
        on loads.source = text_sources.source
        and (digest is null or loads.load_number = text_sources.load_number)
    where in_use
    group by all
)

select
    source,
    rows_stored + rows_dropped as rows_read,
    rows_loaded,
    rows_stored - rows_loaded as rows_duplicate,
    rows_dropped
from totals
order by source
