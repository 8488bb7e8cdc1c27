-- One row per period in [start_date, end_date), region and type with at least one crime.
select date, region, crime_type, count
from counts
where date >= $start_date and date < $end_date
