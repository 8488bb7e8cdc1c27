-- One row per distinct projected point, which stands for now in lon and lat.
select distinct lon as x, lat as y from {rows} where lon is not null
