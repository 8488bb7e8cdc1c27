-- One row for a source that has just been fetched in full.
insert or replace into fetched_feeds values ($source, $stamp, $notes)
