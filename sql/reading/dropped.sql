-- One row per reason that rows of a batch cannot be counted, the commonest first.
select drop_reason, count(*) as dropped from {rows}
where drop_reason is not null group by all order by dropped desc, drop_reason
