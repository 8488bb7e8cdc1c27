-- One row per distinct window that a source has been loaded for.
select distinct start_date, end_date from loads where source = $source order by all
