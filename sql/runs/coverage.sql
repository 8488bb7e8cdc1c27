-- One row of coverage.csv per run of covered periods, both ends included. Inside one, a count
-- that counts.csv lacks is zero; outside them all, it is missing.
select region, crime_type, start_date as first_day, end_date - 1 as last_day
from coverage
order by all
