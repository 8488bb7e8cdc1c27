-- One row per day on which the batch has usable rows, as days since 1970.
select occurred_on - date '1970-01-01' as day, sum(row_count)::bigint as rows
from staged_days
where drop_reason is null
group by all
order by day
