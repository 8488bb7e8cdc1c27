-- One row: the id given to a new part.
insert into feature_parts
select
    (select coalesce(max(part_id), 0) + 1 from feature_parts),
    $source, $part, $digest, $fetched_until, $family, $features, $measure, $regional, $grain,
    $rows_read, $rows_loaded, $rows_repeated, 0, 0, $notes
returning part_id
