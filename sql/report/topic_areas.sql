-- One row per region in the latest topic fit: the area that it was counted in.
select region, area from topic_areas semi join latest_topic_fit using (run_id)
