-- One row per stored version of a day, and reason for dropping, with dates as days since 1970.
-- `owner` is the load through which it is current, or 0.
with known as (
    select load_days.*, source, start_date, end_date
    from load_days join loads using (load_id)
    where list_contains($loads, load_id)
),
current_versions as (
    select distinct stored_in, occurred_on, load_id
    from known semi join day_owners
        on known.load_id = day_owners.load_id and occurred_on - date '1970-01-01' = day_owners.day
),
once_inside as (
    select distinct stored_in, occurred_on
    from known
    where occurred_on >= start_date and occurred_on < end_date
)
select
    known.load_id,
    coalesce(occurred_on - date '1970-01-01', $undated) as day,
    coalesce(drop_reason, '') as drop_reason,
    row_count, count, located,
    coalesce(current_versions.load_id, 0) as owner,
    once_inside.stored_in is not null as once_inside,
    stored_in < max(stored_in) over (partition by source, occurred_on) as has_later_version
from known
left join current_versions using (stored_in, occurred_on)
left join once_inside using (stored_in, occurred_on)
where known.load_id = stored_in
order by all
