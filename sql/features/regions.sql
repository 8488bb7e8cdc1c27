-- One row per region that is a place, with its outline if it has one.
select region, geometry::varchar from regions where is_place order by region
