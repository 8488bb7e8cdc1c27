-- One row per unbroken run of covered periods, [start_date, end_date), for a region and type.
select region, crime_type, start_date, end_date from coverage
