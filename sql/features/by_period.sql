-- One row per region and period with a value of one feature. `wanted_regions` numbers the regions,
-- and `published` lists the periods in which each date's value is the latest known.
select
    coalesce(wanted_regions.position, 0)::integer as position,
    published.period::integer as period,
    (case when $measure = 'count' then fsum(value) else favg(value) end)::float as value
from features
join published on published.date::date = features.date
left join wanted_regions using (region)
where feature = $feature
    and part_id in (select unnest($parts::integer[]))
    and features.date between $first_date and $last_date
    and (region is null or wanted_regions.position is not null)
group by all
