-- One row per count before $end_date, with its region and type as positions on the panel's axes.
select date, region_axis.position - 1 as region, type_axis.position - 1 as crime_type, count
from counts
join unnest($regions::varchar[]) with ordinality as region_axis (name, position)
    on region_axis.name = counts.region
join unnest($crime_types::varchar[]) with ordinality as type_axis (name, position)
    on type_axis.name = counts.crime_type
where date < $end_date
