-- One row per region.
select region, label, district, is_place, area_km2, geometry from regions order by region
