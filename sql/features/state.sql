-- One row: a digest of the present sources and regions, and the one that was last placed.
select
    md5(to_json([to_json($sources::varchar[]), (select to_json(list(regions order by region)) from regions)])),
    (select any_value(digest) from feature_state)
