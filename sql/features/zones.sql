-- One row per zone that a source describes.
select zone, wkb, area from feature_zones join feature_parts using (part_id) where source = $source
