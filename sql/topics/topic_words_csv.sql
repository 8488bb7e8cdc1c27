-- One row per topic and top word of the fit to show. The words common to all articles come last.
select topic_id, rank, word, probability
from topic_words semi join latest_topic_fit using (run_id)
order by topic_id nulls last, rank
