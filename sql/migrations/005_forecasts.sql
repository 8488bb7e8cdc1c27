-- One row per model in a run. Nothing here or below is ever edited.
create table forecast_sets (
    run_id varchar not null,
    model varchar not null,
    role varchar not null,  -- published, alternative or baseline
    -- issued: made before the fact, and so part of the track record. backfill: the same work done
    -- after the fact. backtest: a rolling-origin test on revised data.
    kind varchar not null,
    period varchar not null,
    region_scheme varchar not null,  -- sets with another scheme do not compare with today's counts
    data_cutoff date not null,  -- the first day of the last period in its data
    settings json not null  -- by horizon
);

-- One row per run, kind, model, origin, horizon, region and type: a negative binomial with
-- variance mean + dispersion * mean^2.
create table forecasts (
    run_id varchar not null,
    kind varchar not null,
    model varchar not null,
    origin date not null,
    date date not null,
    horizon smallint not null,
    region varchar not null,
    crime_type varchar not null,
    mean double not null,
    dispersion float not null,
    q025 integer not null,
    q10 integer not null,
    q25 integer not null,
    q50 integer not null,
    q75 integer not null,
    q90 integer not null,
    q975 integer not null
);
