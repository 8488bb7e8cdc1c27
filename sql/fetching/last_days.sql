-- One row per source, with the last day that it covers.
select source, max(last_day) from source_coverage group by source
