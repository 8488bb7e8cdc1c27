-- One row per day on which the batch's usable rows were reported, as days since 1970.
select reported_on - date '1970-01-01' as day, count(*) as rows
from staged_rows
where drop_reason is null and reported_on is not null
group by all
order by day
