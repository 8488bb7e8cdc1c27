-- One row per row of a Parquet file, of about as many as are wanted, evenly spaced after the first.
select columns(* exclude (file_row_number))::varchar
from read_parquet($path, hive_partitioning = false, file_row_number = true)
where file_row_number >= $first
    and file_row_number % (
        select greatest(sum(num_rows) - $first, 0) // $wanted + 1 from parquet_file_metadata($path)
    )::bigint = 0
