-- One row per topic of the latest fit and period.
select topic_id, date, share, low, high
from topic_timelines semi join latest_topic_fit using (run_id)
order by topic_id, date
