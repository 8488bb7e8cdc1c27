-- One row if the search has begun.
select next_day from article_cursors where search = $search
