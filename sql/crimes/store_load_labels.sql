-- One row per combination of words that the load holds inside its window.
insert into load_labels
select $load_id, label_id, first_date, last_date, count
from staged_labels
where first_date is not null and coalesce(drop_reason, 'blank count') = 'blank count'
