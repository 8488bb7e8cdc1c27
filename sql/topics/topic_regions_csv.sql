-- One row per topic and area of the fit to show.
select topic_id, area as region, weight, lift
from topic_area_weights semi join latest_topic_fit using (run_id)
order by topic_id, area
