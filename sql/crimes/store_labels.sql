-- One row per combination of words that no load has had before.
insert into row_labels
select label_id, crime_type, area, area_code, drop_reason from staged_labels where is_new
