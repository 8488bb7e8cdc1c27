-- One row per date that has a usable row, with how many it has.
select occurred_on, count(*) from {rows} where drop_reason is null group by all
