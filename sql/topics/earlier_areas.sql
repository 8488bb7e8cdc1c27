-- One row per topic and area of the last fit that had no text.
select topic_id, area as item, weight / sum(weight) over (partition by topic_id) as weight
from topic_area_weights
where run_id = (select arg_max(run_id, fitted_at) from topic_fits where articles = 0)
