-- Points each staged day whose rows equal the source's latest version at that version.
with latest as (
    select filed_on, arg_max(stored_in, load_id) as stored_in
    from load_days join loads using (load_id)
    where source = $source and (window_by = 'reported') = $by_report
        and exists (from staged_days where staged_days.filed_on is not distinct from load_days.filed_on)
    group by filed_on
),
before as (
    select
        filed_on, stored_in,
        sum(hash(occurred_on, reported_on, label_id, lat, lon, incident_id, count)) as fingerprint
    from crime_rows join latest
        on load_id = stored_in and if($by_report, reported_on, occurred_on) is not distinct from filed_on
    group by all
),
now as (
    select
        if($by_report, reported_on, occurred_on) as filed_on,
        sum(hash(occurred_on, reported_on, label_id, lat, lon, incident_id, count)) as fingerprint
    from storable_rows
    group by 1
)
update staged_days
set stored_in = before.stored_in
from before join now using (fingerprint)
where before.filed_on is not distinct from now.filed_on
    and staged_days.filed_on is not distinct from now.filed_on
