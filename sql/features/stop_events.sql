-- One row per stop, and one more each if it had a frisk or an arrest.
create temporary view events as
select
    feature, date, lat, lon, area, null::varchar as zone,
    1 as weight, (feature = 'stops')::integer as source_rows
from (
    select *, unnest([
        'stops',
        case when upper(frisked) in ('Y', '1') then 'stops with a frisk' end,
        case when upper(arrested) in ('Y', '1') then 'stops with an arrest' end
    ]) as feature
    from raw
)
where year(date) > 1900  -- the last day of 1900 stands for "no date"
