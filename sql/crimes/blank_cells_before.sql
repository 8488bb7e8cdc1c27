-- One row per blank cell before a date, with its period's first day as days since 1970.
select date - date '1970-01-01' as day, region, crime_type from blank_cells where date < $since
