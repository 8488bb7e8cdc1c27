-- One row: the first day with crime counts, or null.
select min(start_date) from coverage
