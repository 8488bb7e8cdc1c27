-- One row per word of each text that is still uncounted.
insert into word_counts
select text_id, word, count
from tallies semi join (select text_id from texts where not is_counted) using (text_id)
