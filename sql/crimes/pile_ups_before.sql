-- One row per pile-up that was clear before a date, with that day as days since 1970.
select lat, lon, since - date '1970-01-01' as since from pile_ups where since < $since
