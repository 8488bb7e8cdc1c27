-- One row per stored version of a day, and reason for dropping, with dates as days since 1970.
-- `owner` is the load through which it is current, or 0.
with current_versions as (
    select distinct stored_in, filed_on, load_id
    from load_days semi join day_owners
        on load_days.load_id = day_owners.load_id and filed_on - date '1970-01-01' = day_owners.day
),
once_inside as (
    select distinct stored_in, filed_on
    from load_days join loads using (load_id)
    where list_contains($loads, load_id) and filed_on >= start_date and filed_on < end_date
)
select
    load_days.load_id,
    coalesce(load_days.filed_on - date '1970-01-01', $undated) as filed,
    coalesce(occurred_on - date '1970-01-01', $undated) as day,
    coalesce(drop_reason, '') as drop_reason,
    row_count, count, located,
    coalesce(current_versions.load_id, 0) as owner,
    once_inside.stored_in is not null as once_inside
from load_days
left join current_versions using (stored_in, filed_on)
left join once_inside using (stored_in, filed_on)
where list_contains($loads, load_days.load_id) and load_days.load_id = load_days.stored_in
order by all
