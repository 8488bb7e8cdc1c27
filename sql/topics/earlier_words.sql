-- One row per topic and top word of the last fit that had text.
select topic_id, word as item, probability as weight
from topic_words
where topic_id is not null
    and run_id = (select arg_max(run_id, fitted_at) from topic_fits where articles > 0)
