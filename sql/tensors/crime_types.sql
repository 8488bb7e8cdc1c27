-- One row per type to forecast: those with a crime in some place by $until.
select distinct crime_type
from counts join regions using (region)
where is_place and date <= $until
order by lower(crime_type)
