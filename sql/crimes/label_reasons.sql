-- One row per stored combination of words, in order of id, with its reason for dropping or ''.
select coalesce(drop_reason, '') as reason from row_labels order by label_id
