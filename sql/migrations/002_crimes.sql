-- One row: how the counts were last built.
create table count_settings (
    period varchar not null,  -- day, week or month
    week_start varchar not null,
    region_kind varchar not null,  -- grid, polygons or names
    grid_km double,
    dates_mean varchar not null,  -- occurred, reported or mixed
    provisional_from date  -- the first period still filling in; null when none is
);

-- One row per region that appears in `counts`, `unlocated` among them.
create table regions (
    region varchar primary key,
    label varchar not null,  -- for people
    district varchar,  -- the named area that it mostly lies in, when that is a larger unit
    is_place boolean not null,  -- false for `unlocated` and the like: counted, never modelled
    x_km double,
    y_km double,
    area_km2 double,
    geometry json  -- GeoJSON, in longitude and latitude
);

-- One row per covered period, region and type with at least one crime.
create table counts (
    date date not null,
    region varchar not null,
    crime_type varchar not null,
    count bigint not null
);

-- One row per unbroken run of whole periods, [start_date, end_date), that sources cover for a
-- region and type. Inside it an absent count is zero; outside it, missing.
create table coverage (
    region varchar not null,
    crime_type varchar not null,
    start_date date not null,
    end_date date not null
);

-- One row per covered day (or coarser date, as the source gives it), area and type with a crime.
-- The area is the one that the data name, so crimes with no usable point stay in its total.
-- Where the data name none, it is the region.
create table area_counts (
    date date not null,
    area varchar not null,
    crime_type varchar not null,
    count bigint not null
);
