-- One row: the first day, since 1970, of any row that shares an id with a row from a date on.
select min(occurred_on) - date '1970-01-01'
from crime_rows
where incident_id in (select incident_id from crime_rows where occurred_on >= $since)
    and occurred_on >= $start
