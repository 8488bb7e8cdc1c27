-- One row per covered period, region and type with at least one crime.
select date, region, crime_type, count, label
from counts join regions using (region)
order by date, region, crime_type
