-- One row per source of a run, with its ledger and the last day that it covers.
with last_days as (
    select source, 'crimes' as holds, last_day from source_coverage
    union all
    select source, 'features', max(end_date) - 1
    from feature_parts join feature_coverage using (part_id) group by source
    union all
    select source, 'articles', max(published_on) from source_articles group by source
)

select source, holds, last_day, rows_read, rows_loaded, rows_duplicate, rows_dropped
from run_ledgers
left join last_days using (source, holds)
where run_id = $run_id
order by holds <> 'crimes', holds desc, last_day desc, source
