-- Points each staged day whose rows equal the source's latest version at that version.
with latest as (
    select occurred_on as day, arg_max(stored_in, load_id) as stored_in
    from load_days join loads using (load_id)
    where source = $source
        and exists (from staged_days where staged_days.occurred_on is not distinct from load_days.occurred_on)
    group by occurred_on
),
before as (
    select
        day, stored_in,
        sum(hash(occurred_on, reported_on, label_id, lat, lon, incident_id, count)) as fingerprint
    from crime_rows join latest on load_id = stored_in and occurred_on is not distinct from day
    group by all
),
now as (
    select
        occurred_on as day,
        sum(hash(occurred_on, reported_on, label_id, lat, lon, incident_id, count)) as fingerprint
    from storable_rows
    group by occurred_on
)
update staged_days
set stored_in = before.stored_in
from before join now using (fingerprint)
where before.day is not distinct from now.day and staged_days.occurred_on is not distinct from now.day
