-- One row per row of a Parquet file, all as text.
select columns(*)::varchar from read_parquet($path, hive_partitioning = false)
