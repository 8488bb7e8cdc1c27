-- One row per file, or month of a service, that a source of features has loaded.
create table feature_parts (
    part_id integer primary key,  -- rises with each load
    source varchar not null,
    part varchar not null,
    digest varchar not null,  -- of the content and the settings that read it
    fetched_until date,  -- set while a service may still add to it or revise it
    family varchar not null,  -- parts of one family hold pieces of the same features
    features varchar[] not null,
    measure varchar not null,  -- counts add up, and are zero where absent; levels are averaged
    regional boolean not null,
    grain varchar,  -- what one date stands for, from day to year; null without dates
    rows_read bigint not null,
    rows_loaded bigint not null,
    rows_repeated bigint not null,  -- within the part
    rows_superseded bigint not null,  -- of those loaded, by another part
    rows_unplaced bigint not null,  -- of those loaded, in no region
    notes varchar[] not null
);

-- One row per part, feature, date and site. Sites do not depend on the project's regions, so
-- changing those fetches nothing again. Events are stored only as such totals.
create table feature_observations (
    part_id integer not null,
    feature varchar not null,
    date date,
    lat double,
    lon double,
    area varchar,
    zone varchar,
    value double not null,
    source_rows integer not null  -- each row of the source is counted in one observation
);

-- One row per unbroken run of days, [start_date, end_date), that a part covers. A part without
-- dates has one row of nulls.
create table feature_coverage (part_id integer not null, start_date date, end_date date);

-- One row per zone, such as a taxi zone, with its outline in longitude and latitude or else the
-- named area that it lies in.
create table feature_zones (part_id integer not null, zone varchar not null, wkb blob, area varchar);

-- One row per site and region that it reaches.
create table feature_sites (
    source varchar not null,
    lat double,
    lon double,
    area varchar,
    zone varchar,
    region varchar not null,
    share double not null
);

-- One row per run of days on which another part replaces a part's feature in an area.
create table feature_overlaps (
    part_id integer not null,
    feature varchar not null,
    area varchar,  -- in lower case; null for all of them
    start_date date,
    end_date date
);

-- One row: a digest of the parts and regions from which sites and overlaps were worked out.
create table feature_state (digest varchar not null);

-- One row per observation in use and region that it reaches, dated by when it happened. The
-- region is null for the whole city. Counts add up; levels are averaged.
create view features as
select part.source, used.part_id, used.feature, used.date, site.region,
    used.value * coalesce(site.share, 1) as value
from feature_observations as used
join feature_parts as part using (part_id)
join feature_coverage as run
    on run.part_id = used.part_id
    and coalesce(used.date >= run.start_date and used.date < run.end_date, true)
anti join feature_overlaps as lost
    on lost.part_id = used.part_id
    and lost.feature = used.feature
    and coalesce(lost.area = coalesce(lower(used.area), ''), true)
    and coalesce(used.date >= lost.start_date and used.date < lost.end_date, true)
left join feature_sites as site
    on site.source = part.source
    and site.lat is not distinct from used.lat
    and site.lon is not distinct from used.lon
    and site.area is not distinct from used.area
    and site.zone is not distinct from used.zone
where part.regional = (site.region is not null);
