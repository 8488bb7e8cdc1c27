-- One row per run of days that a new part covers.
insert into feature_coverage select $part_id, unnest($starts::date[]), unnest($ends::date[])
