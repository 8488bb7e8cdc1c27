-- One row per topic and example article of the fit to show.
select topic_id, rank, published_on as date, title, url
from topic_headlines semi join latest_topic_fit using (run_id)
order by topic_id, rank
