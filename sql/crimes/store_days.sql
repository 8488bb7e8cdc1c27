-- One row per day of the load and reason for dropping.
insert into load_days
select $load_id, stored_in, occurred_on, drop_reason, row_count, count, located
from staged_days
