-- One row per crime connector whose last fetch took in everything that it offered.
create table fetched_feeds (
    source varchar primary key,
    stamp varchar not null,  -- of the feed's state and the settings: an equal one means nothing new
    notes varchar[] not null
);

-- One row per window of a crime connector, written in the same transaction as its rows.
create table fetched_windows (
    source varchar not null,
    window_key varchar not null,
    start_date date not null,
    end_date date not null,
    settings varchar not null,  -- a digest of those that decide its rows
    signature varchar not null,  -- a digest of what the server said of it
    stamp varchar not null,  -- the feed's, when it was fetched
    crimes bigint not null,
    primary key (source, window_key)
);

-- One row per search for articles: every day before next_day has been fetched.
create table article_cursors (search varchar primary key, next_day date not null);

-- One row per UTC day and key, named by its environment variable, on which a quota was drawn.
create table service_calls (
    key_variable varchar not null,
    day date not null,
    calls integer not null,
    primary key (key_variable, day)
);
