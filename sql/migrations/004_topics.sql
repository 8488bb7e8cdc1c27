-- ARTICLES

-- One row per file or connector that articles came from.
create table text_sources (
    source varchar primary key,  -- what ingest.csv calls it
    setting varchar not null,  -- the [[texts]] entry that names it, which may be a folder
    in_use boolean not null,  -- false once crimecast.toml no longer has that entry
    digest varchar,  -- of a file and the settings that read it; an equal one is not read again
    load_number integer not null,  -- of its last load
    rows_dropped bigint not null  -- from that load, for having no date or no text
);

-- One row per article in each source, repeats included. `articles` has each of them once.
create table source_articles (
    source varchar not null,
    load_number integer not null,  -- later loads have higher numbers
    position integer not null,  -- in that load
    article_id varchar,  -- the source's own, if it has one
    published_on date not null,  -- in the city's time zone
    title varchar,
    url varchar,
    text_id bigint not null  -- a hash of the text
);

-- One row per distinct text. A text that may not be kept is counted on arrival, and has no body.
create table texts (text_id bigint not null, body varchar, is_counted boolean not null);

-- One row per text and word in it. Stop words and rare words are left out later, by the reader.
create table word_counts (text_id bigint not null, word varchar not null, count integer not null);

-- One row per article, in its latest version. Files reuse ids such as row numbers, so a shared id
-- marks one article only if the date or the title agrees too.
create view articles as
with in_use as (
    select source_articles.*
    from source_articles join text_sources using (source)
    where in_use
),

latest_versions as (
    select * from in_use
    qualify article_id is null or (
        row_number() over (
            partition by article_id, published_on order by load_number desc, position desc
        ) = 1
        and (title is null or row_number() over (
            partition by article_id, title order by load_number desc, position desc
        ) = 1)
    )
)

-- The same text on the same day is a repeat, unless one source gives the two different ids.
select source, load_number, article_id, published_on, title, url, text_id
from latest_versions
window same_text as (
    partition by published_on, text_id order by load_number desc, article_id is null, position desc
)
qualify row_number() over same_text = 1
    or (article_id is not null and source = first(source) over same_text);

-- TOPICS
-- An area is the unit of the topic model: a district, a block of grid cells, or a region itself.
-- Shares lie between 0 and 1. A period is dated by its first day.

-- One row per run that published a topic fit. The tables below are keyed by its run_id.
create table topic_fits (
    run_id varchar primary key,
    fitted_at timestamp not null,
    model varchar not null,  -- joint, two-step, or counts-only, which has no words or headlines
    topics integer not null,
    crime_type varchar,  -- null: all types added together
    period varchar not null,  -- day, week or month; often coarser than the forecasts'
    first_date date not null,  -- the first and last periods with counts
    last_date date not null,
    articles integer not null,
    vocabulary_size integer not null,
    tokens bigint not null,
    common_word_share double,  -- of the tokens: those that the model calls common to all articles
    chains integer not null,
    iterations integer not null,
    converged boolean not null,
    status varchar not null,  -- a sentence: it converged, reached the cap, or ran as many as asked
    is_quick boolean not null  -- a first look that `run` made, to be replaced by `crimecast topics`
);

-- One row at most: the fit to show.
create view latest_topic_fit as select * from topic_fits order by fitted_at desc limit 1;

-- One row per fit: the order of its arrays' columns, for updating its nowcast.
create table topic_axes (
    run_id varchar not null,
    week_start varchar not null,
    vocabulary varchar[] not null,
    areas varchar[] not null
);

-- One row per fit and region of `regions`: the area that it was counted in. Use it to draw maps.
create table topic_areas (run_id varchar not null, area varchar not null, region varchar not null);

-- One row per fit and topic.
create table topics (
    run_id varchar not null,
    topic_id integer not null,  -- kept from fit to fit while the words stay alike; never reused
    label varchar not null,  -- its first few words
    is_new boolean not null,  -- it matches no topic of the fit before
    crime_share double not null,  -- of the expected crime; an association, not a cause
    word_share double,  -- of the topics' words. With almost none, the crime share says nothing
    smoothness double not null,  -- tau: large is a smooth timeline, small a bursty one
    chain_agreement double  -- 1 when every chain found the same topic; null with one chain
);

-- One row per fit, topic and each of its most telling words.
create table topic_words (
    run_id varchar not null,
    topic_id integer,  -- null: the words common to all articles
    rank integer not null,  -- from 1, by probability over the square root of the word's own count
    word varchar not null,
    probability double not null
);

-- One row per fit, topic and each of a few articles that are most about it.
create table topic_headlines (
    run_id varchar not null,
    topic_id integer not null,
    rank integer not null,
    published_on date not null,
    title varchar,  -- the user's text, never markup
    url varchar  -- http or https only
);

-- One row per fit, topic and period: its share of all topics, with a 95% interval.
create table topic_timelines (
    run_id varchar not null,
    topic_id integer not null,
    date date not null,
    share double not null,
    low double not null,
    high double not null
);

-- One row per fit, topic and area.
create table topic_area_weights (
    run_id varchar not null,
    topic_id integer not null,
    area varchar not null,
    weight double not null,  -- omega: the crimes in a period, were this the only topic
    lift double not null  -- the area's share of this topic's crime, over its share of all crime
);

-- One row per fit, period and area.
create table topic_expected_counts (
    run_id varchar not null,
    date date not null,
    area varchar not null,
    observed bigint,  -- null where missing
    expected double not null
);

-- One row per fit with text: does the text predict held-out blocks of periods better than no text,
-- and better than the same text shifted in time?
create table topic_honesty (
    run_id varchar not null,
    verdict varchar not null,  -- associated, no gain, or too little data
    sentence varchar not null,  -- show it wherever topics or nowcasts are shown
    periods integer not null,
    mae_with_text double,
    mae_without_text double,
    mae_shifted_text double,
    gain double,
    gain_p_value double,
    shift_p_value double
);

-- One row per fit with text: how its nowcast fared on the last periods, with their counts hidden.
-- Its intervals are no narrower than a negative binomial's with the dispersion found there.
create table topic_nowcast_checks (
    run_id varchar not null,
    sentence varchar not null,  -- show it beside nowcasts
    periods integer not null,  -- that were held out; 0 if the fit is too short to spare any
    mae double,
    mae_last_count double,  -- of repeating each area's last known count
    base_dispersion double not null,
    dispersion_per_period double not null  -- added for each period since the last count
);

-- One row per run that brought a fit's nowcast up to date, even if no period needed one.
create table topic_updates (
    run_id varchar primary key,
    fit_run_id varchar not null,
    made_at timestamp not null
);

-- One row per run, period and area: an estimate for a period with news but no whole count yet.
create table topic_nowcasts (
    run_id varchar not null,  -- the run that made the estimate, often later than the fit's
    fit_run_id varchar not null,
    date date not null,
    area varchar not null,
    articles integer not null,  -- in that period so far; with none it is a pure extrapolation
    mean double not null,
    q025 integer not null,
    q10 integer not null,
    q50 integer not null,
    q90 integer not null,
    q975 integer not null
);

-- One row per period and area of the newest nowcast from the fit to show.
create view latest_topic_nowcasts as
select * from topic_nowcasts
where run_id = (
    select arg_max(run_id, made_at) from topic_updates
    where fit_run_id = (select run_id from latest_topic_fit)
);

-- One row per run, model, number of topics and mask: how the sampler fared.
create table topic_convergence (
    run_id varchar not null,
    model varchar not null,
    topics integer not null,
    mask integer,  -- null: fitted to all the counts
    iterations integer not null,
    converged boolean not null,
    rhat double,  -- the 99th percentile over the expected counts
    ess double  -- their median effective sample size
);

-- One row per run, model, number of topics and mask: scores on the hidden counts.
create table topic_scores (
    run_id varchar not null,
    model varchar not null,  -- or a simple predictor: month-by-region or drift
    topics integer,  -- null for a simple predictor
    mask integer,  -- from 1; null: fitted to all the counts, so there is only WAIC
    heldout_loglik double,  -- a cell; higher is better
    waic double,  -- on the log scale; higher is better
    mae double,
    waic_unreliable_share double,
    coherence double  -- of the topics' top words, from -1 to 1; null with no text
);
