-- One row per migration applied. Every timestamp in the warehouse is UTC.
create table schema_versions (version integer primary key, applied_at timestamp not null);

-- One row per command or scheduled run that finished.
create table runs (
    run_id varchar primary key,
    command varchar not null,
    started_at timestamp not null,
    finished_at timestamp not null,
    as_of date,  -- the first day of the last period that it used
    version varchar not null,  -- of crimecast
    config json not null
);

-- One row per thing that a run told its user.
create table run_notes (run_id varchar not null, position integer not null, note varchar not null);

-- One row per run and source, as in its ingest.csv. The last three counts sum to the first.
create table run_ledgers (
    run_id varchar not null,
    source varchar not null,
    holds varchar not null,  -- crimes, features or articles
    rows_read bigint not null,
    rows_loaded bigint not null,
    rows_duplicate bigint not null,
    rows_dropped bigint not null
);

-- One row per run and count that has changed since the last briefing, as in its revisions.csv.
create table run_revisions (
    run_id varchar not null,
    date date not null,
    region varchar not null,
    crime_type varchar not null,
    previous bigint,
    current bigint,  -- null when the period is no longer covered
    change bigint
);
