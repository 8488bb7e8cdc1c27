-- One row per article that a connector has sent again.
delete from source_articles
where source = $source and article_id in (select article_id::varchar from arrivals)
