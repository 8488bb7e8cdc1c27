-- One row per stretch, with both ends included, inside the counts' span that no source covers.
with spans as (
    select start_date, max(end_date) as end_date from coverage group by start_date
),

reached as (
    select
        start_date,
        max(end_date) over (
            order by start_date rows between unbounded preceding and 1 preceding
        ) as covered_until
    from spans
)

select covered_until as first_day, start_date - 1 as last_day
from reached
where covered_until < start_date
order by first_day
