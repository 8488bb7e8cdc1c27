-- One row per period, region and type that was covered then, and whose count has changed.
with compared as (
    select date, region, crime_type, coalesce(earlier.count, 0) as previous, coalesce(present.count, 0) as current
    from earlier_counts as earlier
    full join (from counts where date >= $since) as present using (date, region, crime_type)
)
select date::date as date, region::varchar as region, crime_type::varchar as crime_type, previous, current, current - previous as change
from compared
where previous <> current
    -- Days or types that were not covered then are news, and no revision.
    and exists (
        from (select distinct crime_type, start_date, end_date from earlier_coverage) as covered
        where covered.crime_type = compared.crime_type and date >= start_date and date < end_date
    )
order by all
