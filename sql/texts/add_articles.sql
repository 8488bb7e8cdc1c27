-- One row per article that has arrived.
insert into source_articles by name
select $source as source, $load_number as load_number, position, article_id, published_on, title,
    url, text_id
from arrivals
