-- One row: how many rows have a point other than 0, 0, and how many of those are in degrees.
select count(*), count(*) filter (abs(lat) <= 90 and abs(lon) <= 180)
from {rows} where lat <> 0
