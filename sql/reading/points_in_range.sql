-- One row: how many rows have a point other than 0, 0, and how many of those are in degrees.
-- No city lies south of 60°, but America does with its latitude and longitude swapped.
select count(*), count(*) filter (lat between -60 and 90 and abs(lon) <= 180)
from {rows} where lat <> 0
