-- One row per topic of the latest fit, largest share of the crime first.
with words as (
    select topic_id, string_agg(word, ', ' order by rank) as words
    from topic_words semi join latest_topic_fit using (run_id)
    group by topic_id
)

select topic_id, label, words, crime_share, word_share, chain_agreement, is_new
from topics
semi join latest_topic_fit using (run_id)
left join words using (topic_id)
order by crime_share desc, topic_id
