-- One row per covered span, with its region and type as positions on the panel's axes.
select
    start_date,
    least(end_date, $end_date) as end_date,
    region_axis.position - 1 as region,
    type_axis.position - 1 as crime_type
from coverage
join unnest($regions::varchar[]) with ordinality as region_axis (name, position)
    on region_axis.name = coverage.region
join unnest($crime_types::varchar[]) with ordinality as type_axis (name, position)
    on type_axis.name = coverage.crime_type
where start_date < $end_date
