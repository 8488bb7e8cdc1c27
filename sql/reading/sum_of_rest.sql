-- At most one row: the label whose count equals that of three or more others on every date.
with sums as (
    select {label} as label, occurred_on, sum("count") as crimes
    from {rows} where drop_reason is null group by all
),
compared as (
    select *, 2 * crimes = sum(crimes) over (partition by occurred_on) as is_half from sums
)
select label from compared
where (select count(distinct label) from sums) > 3
group by label having bool_and(is_half) and count(*) filter (crimes > 0) >= 3 and sum(crimes) >= 50
