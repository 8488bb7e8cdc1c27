-- No row for a backfill that has finished.
delete from article_cursors where search = $search
