-- One row per span, region and part, and each of some types and then all types together.
with parts as (select * from explanations where run_id = $run_id)

select horizon, periods, region, crime_type, part, crimes from parts
where list_contains($crime_types, crime_type)
union all
select horizon, periods, region, 'all', part, sum(crimes) from parts group by all
