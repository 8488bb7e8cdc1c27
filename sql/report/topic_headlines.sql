-- One row per topic of the latest fit and article that is most about it.
select topic_id, published_on, title, url
from topic_headlines semi join latest_topic_fit using (run_id)
order by topic_id, rank
