-- One row per row of a CSV file, all as text. Nothing is detected and no error is passed over.
from read_csv(
    $path, columns = $columns, delim = $separator, skip = $skip, header = false,
    quote = '"', escape = '"', auto_detect = false, strict_mode = true, compression = 'none',
    hive_partitioning = false
)
