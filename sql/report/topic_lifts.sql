-- One row per topic of the latest fit and area.
select topic_id, area, lift
from topic_area_weights semi join latest_topic_fit using (run_id)
order by topic_id, area
