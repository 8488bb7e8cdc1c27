-- One row per day on which any event in the file `raw` occurred.
select occurred_on as date, sum(count) as events
from raw
where drop_reason is null and count > 0
group by occurred_on
