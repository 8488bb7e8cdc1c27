-- One row per row of `new_sites`.
insert into feature_sites select $source, lat, lon, area, zone, region, share from new_sites
