-- One row: the number for the next load.
select coalesce(max(load_number), 0) + 1 from text_sources
