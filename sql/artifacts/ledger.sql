-- One row per source of a run.
select
    source, holds, rows_read as read, rows_loaded as loaded, rows_duplicate as duplicate,
    rows_dropped as dropped
from run_ledgers
where run_id = $run_id
order by holds <> 'crimes', source
