-- Nothing in these tables is ever edited or pruned. A `date` is a period's first day, an `origin`
-- is the last period that a forecast used, and the crime type 'all' is every type together.

-- One row per run, model and set of forecasts. Runs that make the same forecasts share a set.
create table forecast_sets (
    run_id varchar not null,
    set_id varchar not null,
    model varchar not null,
    role varchar not null,  -- published, alternative or baseline
    -- issued: made before the fact, and so part of the track record. backfill: the same work done
    -- after the fact. backtest: a rolling-origin test on revised data.
    kind varchar not null,
    scheme varchar not null,  -- the period and regions; sets compare only within one
    data_cutoff date not null,  -- the last origin
    settings json not null,  -- the parameters, by horizon
    stored_at timestamp not null
);

-- One row per set, origin, horizon, region and type: a negative binomial with variance
-- mean + dispersion * mean^2. The run is the first that made it.
create table forecasts (
    set_id varchar not null,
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

-- One row per run, area, type and span of the published forecast, from joint draws.
create table totals (
    run_id varchar not null,
    model varchar not null,
    origin date not null,
    level varchar not null,  -- city, district or region
    area varchar not null,
    crime_type varchar not null,
    date date not null,  -- the span's first period
    last_date date not null,  -- and its last
    horizon smallint not null,  -- of the first
    periods smallint not null,
    mean double not null,
    q025 integer not null,
    q10 integer not null,
    q25 integer not null,
    q50 integer not null,
    q75 integer not null,
    q90 integer not null,
    q975 integer not null
);

-- One row per run, area and type tested: the latest week (or period) against the forecast made
-- before it.
create table alerts (
    run_id varchar not null,
    level varchar not null,
    area varchar not null,
    crime_type varchar not null,
    date date not null,
    last_date date not null,
    observed bigint not null,
    expected double not null,
    q025 integer not null,
    q975 integer not null,
    p_value double not null,
    adjusted_p_value double not null,  -- Benjamini-Hochberg, across the run's rows
    alert boolean not null
);

-- One row per run, span, type and region flagged as a hot spot.
create table hot_spots (
    run_id varchar not null,
    horizon smallint not null,
    periods smallint not null,
    crime_type varchar not null,
    rank integer not null,  -- by forecast density
    region varchar not null,
    mean double not null,
    area_km2 double
);

-- One row per run, span, region, type and part. A forecast's parts sum to its mean.
create table explanations (
    run_id varchar not null,
    horizon smallint not null,
    periods smallint not null,
    region varchar not null,
    crime_type varchar not null,
    part varchar not null,  -- 'long-run rate', or a group of features
    crimes double not null
);

-- One row per run, horizon, region, type and feature of a `ccc` fit that a run published. Before
-- clipping, its forecast is count_scale * sum(weight * (feature - feature_centre) / feature_scale).
create table ccc_weights (
    run_id varchar not null,
    horizon smallint not null,
    region varchar not null,
    crime_type varchar not null,
    feature varchar not null,
    feature_centre float not null,
    feature_scale float not null,
    count_scale float not null,
    sigma_inverse float not null,  -- the decay that equation 26 chose for the series
    weight float not null
);

-- One row per run, kind of forecast scored (as in forecast_sets), model and horizon.
create table scores (
    run_id varchar not null,
    kind varchar not null,
    model varchar not null,
    horizon smallint not null,
    rmse double,  -- the mean of each series' own RMSE
    mae double,
    deviance double,  -- Poisson, a cell
    rps double,  -- the ranked probability score
    coverage_50 double,  -- of the central intervals, by randomised PIT
    coverage_80 double,
    coverage_95 double,
    cells bigint,
    observed double,
    expected double,
    skill double,  -- 1 - deviance / that of year-mean
    skill_low double,  -- its 95% block-bootstrap interval; null on too few periods
    skill_high double,
    area_share double,  -- flagged as hot spots; a share of the regions when areas are unknown
    hit_rate double,
    pai double,
    pei double,
    first_date date,
    last_date date,
    periods integer,
    best_baseline varchar,  -- by deviance, on the same cells
    lead double,  -- 1 - deviance / that baseline's
    lead_low double  -- the low end of its 95% interval
);

-- One row per row of `scores` and crime type.
create table scores_by_type as
select
    run_id, kind, model, horizon, '' as crime_type, rmse, mae, deviance, rps, coverage_50,
    coverage_80, coverage_95, cells, observed, expected, skill, area_share, hit_rate, pai, pei
from scores;

-- One row per row of `scores` and region, with the share of periods in which it was a hot spot.
create table scores_by_region as
select
    run_id, kind, model, horizon, '' as region, rmse, mae, deviance, rps, coverage_50,
    coverage_80, coverage_95, cells, observed, expected, skill, 0::double as hot_spot_rate
from scores;

-- One row per row of `scores` and tenth of the randomised PIT. Calibrated shares are all 0.1.
create table calibration (
    run_id varchar not null,
    kind varchar not null,
    model varchar not null,
    horizon smallint not null,
    pit_from double not null,
    pit_to double not null,
    share double
);

-- One row per row of `scores`, scored period and type, summed over the regions forecast.
create table score_timeline (
    run_id varchar not null,
    kind varchar not null,
    model varchar not null,
    horizon smallint not null,
    date date not null,
    crime_type varchar not null,
    observed double not null,
    expected double not null
);
