-- One row per part of a source, among those named, that is about to be removed.
create temporary table doomed as
select part_id from feature_parts where source = $source and list_contains($parts::varchar[], part)
