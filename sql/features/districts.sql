-- One row per named area that regions may lie in.
select district from regions where district is not null
union
select area from area_counts
