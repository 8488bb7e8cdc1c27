-- One row per label in `labelled`, with how many rows of the source have it.
select label, sum(source_rows) from labelled group by label
