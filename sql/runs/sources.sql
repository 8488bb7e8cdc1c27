-- One row per crime source.
select source, first_day, last_day from source_coverage order by last_day, source
