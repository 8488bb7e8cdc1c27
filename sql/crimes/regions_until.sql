-- One row per region with a row before a date. A cell's district is judged from the whole months
-- before that date, so that nothing later can move it.
with named_areas as (
    select region, area, sum(count) as count
    from region_months
    where wanted and area is not null
        and month + interval 1 month + if((select period from count_settings) = 'week', interval 6 day, interval 0 day) <= $end::date
    group by all
),
main_areas as (
    select region, first(area order by count desc, area) as area from named_areas group by region
)
select
    region, label,
    case
        when not is_place or (select region_kind from count_settings) <> 'grid' then null
        when district_from_map then district
        else main_areas.area
    end as district,
    is_place, x_km, y_km, area_km2
from regions left join main_areas using (region)
where first_date < $end::date
order by region
