-- One row, if any period is covered: how the counts were built, and the span [start, end).
select period, week_start, region_kind, grid_km, region_scheme, provisional_from, start_date, end_date
from count_settings, (select min(start_date) as start_date, max(end_date) as end_date from coverage)
where start_date is not null
