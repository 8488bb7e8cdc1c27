-- One row per reason for which rows of the batch cannot be counted, commonest first.
select drop_reason, sum(row_count) as rows
from staged_days
where drop_reason is not null
group by all
order by rows desc
