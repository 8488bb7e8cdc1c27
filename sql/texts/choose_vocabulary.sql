-- One row per word of the corpus that is not a stop word, numbered in alphabetical order.
create or replace temp table vocabulary as
select word, (row_number() over (order by word) - 1)::integer as position
from (select distinct word from word_counts semi join corpus using (text_id))
anti join (select unnest($stop_words) as word) using (word)
