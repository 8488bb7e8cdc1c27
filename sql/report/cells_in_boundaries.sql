-- One row: whether areas are whole grid cells, gathered by the boundary that each mostly lies in.
select coalesce(bool_or(district_from_map), false) from regions
