-- One row per distinct text in a column.
select "{name}", count(*) from {rows} where "{name}" is not null group by all
