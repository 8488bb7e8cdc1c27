-- No row for a source that is part way through a fetch.
delete from fetched_feeds where source = $source
