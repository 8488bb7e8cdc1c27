-- One row per source and reason for which its rows are not counted.
select source, outcome, reason, sum(row_count)::bigint as rows
from row_fates
where outcome <> 'loaded'
group by all
order by source, rows desc, reason
