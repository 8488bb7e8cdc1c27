-- One row per region, numbered by `wanted_regions`, with a value of one undated feature.
select
    wanted_regions.position,
    (case when $measure = 'count' then fsum(value) else favg(value) end)::float as value
from features
join wanted_regions using (region)
where feature = $feature and part_id in (select unnest($parts::integer[]))
group by all
