-- One row per article that is in the dates and long enough, numbered from the oldest.
create or replace temp table corpus as
with long_enough as (
    select text_id
    from word_counts anti join (select unnest($stop_words) as word) using (word)
    group by text_id
    having sum(count) >= $min_words
)

select
    (row_number() over (order by published_on, text_id, article_id) - 1)::integer as article,
    published_on,
    title,
    url,
    text_id
from articles semi join long_enough using (text_id)
where published_on >= $start and published_on < $end
