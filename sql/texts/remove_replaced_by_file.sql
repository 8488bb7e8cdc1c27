-- One row per article that a new version of its file replaces. Those of other dates stay, so that
-- a rolling export loses nothing. The quantiles keep a stray date from widening the range.
delete from source_articles
where source = $source and (
    text_id in (select text_id from arrivals)
    or published_on in (select published_on::date from arrivals)
    or published_on between (select quantile_disc(published_on::date, 0.02) from arrivals)
        and (select quantile_disc(published_on::date, 0.98) from arrivals)
)
