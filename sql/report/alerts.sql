-- One row per area and type that a run tested for a surge, least probable first.
select
    level, area, if(level = 'city', 'Whole city', coalesce(label, area)) as label, crime_type,
    date, last_date, observed, expected, q025, q975, p_value, adjusted_p_value, alert
from alerts
left join regions on level = 'region' and regions.region = alerts.area
where run_id = $run_id
order by p_value, level, area, crime_type
