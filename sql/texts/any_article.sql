-- One row if any source in use has an article.
select true from source_articles join text_sources using (source) where in_use limit 1
