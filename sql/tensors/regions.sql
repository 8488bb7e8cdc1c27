-- One row per region to forecast: the places with a crime by $until, or the busiest of them.
select region
from counts join regions using (region)
where is_place and date <= $until
group by region
order by sum(count) desc, region
limit $busiest
