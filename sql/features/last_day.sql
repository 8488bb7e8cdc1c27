-- One row: the last day that the crime counts cover, or null.
select max(end_date) - 1 from coverage
