-- One row per topic of the fit to show, the largest share of crime first.
select topic_id, label, crime_share, word_share, smoothness, chain_agreement, is_new
from topics semi join latest_topic_fit using (run_id)
order by crime_share desc, topic_id
