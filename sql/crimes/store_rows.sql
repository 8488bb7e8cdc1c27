-- One row per row of the batch on a day that is new or has changed.
insert into crime_rows
select $load_id, occurred_on, reported_on, label_id, lat, lon, incident_id, count
from storable_rows
anti join (select occurred_on as day from staged_days where stored_in <> $load_id) as unchanged
    on occurred_on is not distinct from unchanged.day
