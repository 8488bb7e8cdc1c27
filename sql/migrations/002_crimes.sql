-- One row: how the counts were last built.
create table count_settings (
    period varchar not null,  -- day, week or month
    week_start varchar not null,
    region_kind varchar not null,  -- grid, polygons or names
    grid_km double,
    dates_mean varchar not null,  -- occurred, reported or mixed
    provisional_from date,  -- the first period still filling in; null when none is
    region_scheme varchar,  -- changes when the regions' definition does
    build_key varchar  -- of the loads and settings that the counts follow from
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
    geometry json,  -- GeoJSON, in longitude and latitude
    first_date date,  -- the first period in which it has a row
    district_from_map boolean  -- the district comes from the user's boundaries, not from the data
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

-- One row per source that counts now. The last day is inclusive; both are null if it covers none.
create table source_coverage (
    source varchar not null,
    kind varchar not null,  -- file, or the connector's kind
    first_day date,
    last_day date,
    provisional_days integer not null,
    loaded_at timestamp not null
);

-- One row per thing to know about the data's quality.
create table findings (
    kind varchar not null,
    source varchar,  -- null when it concerns them all
    message varchar not null,
    figures json not null,
    date date  -- the first day that it concerns, if it concerns some days only
);

-- One row per point with an outsized share of the crimes, from the day that this was clear.
create table pile_ups (lat double not null, lon double not null, since date not null);

-- One row per file, or window from a connector, as it was at one time. Loads and the four tables
-- after this one only ever grow; every other table here can be worked out from them.
create table loads (
    load_id integer primary key,
    source varchar not null,
    digest varchar not null,
    content varchar,  -- a digest of the file alone; reading it again another way voids this load
    loaded_at timestamp not null,
    grain varchar not null,
    layout varchar not null,
    dates_mean varchar not null,
    vouched boolean not null,  -- the source gave the window; otherwise it is the dense run
    start_date date not null,
    end_date date not null,
    has_ids boolean not null,
    -- A disc that holds the city, judged from the load's earliest points.
    centre_lat double,
    centre_lon double,
    reach_km double,
    points_seen integer not null,
    notes varchar[] not null
);

-- One row per distinct combination of a row's words, in the source's own spelling.
create table row_labels (
    label_id integer not null,
    crime_type varchar,
    area varchar,
    area_code varchar,
    drop_reason varchar
);

-- One row per incident, or cell of a table. Nothing about a person is kept.
create table crime_rows (
    load_id integer not null,
    occurred_on date,
    reported_on date,
    label_id integer not null,
    lat double,
    lon double,
    incident_id varchar,
    count bigint
);

-- One row per load, day and reason for dropping. A day that an earlier load gave identically is
-- stored once, in that load.
create table load_days (
    load_id integer not null,
    stored_in integer not null,
    occurred_on date,
    drop_reason varchar,
    row_count bigint not null,
    count bigint not null,
    located bigint not null
);

-- One row per load and combination of words that it holds inside its window.
create table load_labels (
    load_id integer not null,
    label_id integer not null,
    first_date date not null,
    last_date date not null,
    count bigint not null
);

-- One row per source, month and fate of its rows. The month is null for rows set aside unread.
create table row_fates (
    source varchar not null,
    month date,
    outcome varchar not null,  -- loaded, duplicate or dropped
    reason varchar not null,
    row_count bigint not null
);

-- One row per month, source, region and named area: where the sources' rows lie.
create table region_months (
    month date not null,  -- in which the rows' periods begin
    source varchar not null,
    region varchar not null,
    area varchar,
    first_date date not null,  -- the first period with a row
    count bigint not null,
    wanted boolean not null  -- false for rows that are superseded or of a type left out
);

-- One row per blank cell of a count table that no other source fills.
create table blank_cells (date date not null, region varchar not null, crime_type varchar not null);

-- One row per fact that the counts rest on. When one changes, they are rebuilt from its date.
create table count_inputs (signature varchar not null, date date not null);

-- One row per stored row, with its source and words. Superseded and dropped rows are here too.
create view stored_rows as
select
    source, load_id, loaded_at, occurred_on, reported_on, crime_type, area, area_code, lat, lon,
    incident_id, count, drop_reason
from crime_rows join loads using (load_id) join row_labels using (label_id);
