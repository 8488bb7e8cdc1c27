-- One row for a search whose articles before $next_day are all stored.
insert or replace into article_cursors values ($search, $next_day)
