-- One row: the next load's id, and whether the source has been loaded before.
select coalesce(max(load_id), 0) + 1, count(*) filter (source = $source) > 0 from loads
