-- One row per zone that a new part describes.
insert into feature_zones
select $part_id, unnest($zones::varchar[]), unnest($outlines::blob[]), unnest($areas::varchar[])
