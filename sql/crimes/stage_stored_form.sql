-- One row per row of the batch, in the form in which it is stored.
create or replace temp view storable_rows as
select occurred_on, reported_on, label_id, lat, lon, incident_id, staged_rows.count
from staged_rows join staged_labels
    on staged_rows.crime_type is not distinct from staged_labels.crime_type
    and staged_rows.area is not distinct from staged_labels.area
    and staged_rows.area_code is not distinct from staged_labels.area_code
    and staged_rows.drop_reason is not distinct from staged_labels.drop_reason
