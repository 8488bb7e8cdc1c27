-- One row per span of days [start_date, end_date), area and type: its crimes, and whether sources
-- cover all of it. An area is covered when its regions are. One stray point in a silent region
-- must not blank an area, so regions that together hold under 1% of its crimes may be missing.
with spans as (
    select unnest($starts::date[]) as start_date, unnest($ends::date[]) as end_date,
        generate_subscripts($starts::date[], 1) - 1 as span
),

areas as (
    select distinct area from area_counts
    where date >= (select min(start_date) from spans) and date < (select max(end_date) from spans)
    union
    select region from regions
    where first_date < (select max(end_date) from spans) and region in (select area from area_counts)
),

crimes_by_name as (
    select area, region, sum(count) + 1 as crimes from region_months
    where wanted and area is not null and area not in (select region from regions)
    group by all
),

parts as (
    select area, region, crimes / sum(crimes) over (partition by area) as share
    from crimes_by_name semi join areas using (area)
    union all
    select region, region, 1 from regions where region in (select area from areas)
),

covered as (
    select span, area, crime_type, sum(share) > 0.99 as covered
    from parts
    join coverage using (region)
    join spans on coverage.start_date <= spans.start_date and coverage.end_date >= spans.end_date
    group by span, area, crime_type
),

counted as (
    select span, area, crime_type, sum(count) as crimes
    from area_counts join spans on date >= start_date and date < end_date
    group by all
),

-- Grid cells are gathered into the user's boundaries when the data name no areas.
names as (
    select region as area, if(district_from_map, coalesce(district, 'no district'), label) as name
    from regions
)

select
    span, area, coalesce(name, area) as name, crime_type,
    coalesce(crimes, 0)::bigint as crimes, coalesce(covered, false) as covered
from counted
full join covered using (span, area, crime_type)
left join names using (area)
