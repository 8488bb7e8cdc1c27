-- One row if the source was last fetched in full at this stamp.
select notes from fetched_feeds where source = $source and stamp = $stamp
