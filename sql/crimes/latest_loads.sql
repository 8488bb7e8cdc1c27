-- One row per source ever loaded, with its latest load by a time.
select source, max(load_id) as load_id
from loads
where loaded_at <= $known_at
group by source
order by source
