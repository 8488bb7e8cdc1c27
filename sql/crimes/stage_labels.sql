-- One row per combination of words in the batch, with what it holds inside the window.
create or replace temp table staged_labels as
with combinations as (
    select
        crime_type, area, area_code, drop_reason,
        occurred_on between $start and $last as inside,
        min(occurred_on) as first_date, max(occurred_on) as last_date, sum(count) as count
    from staged_rows
    group by all
),
matched as (
    select combinations.*, row_labels.label_id
    from combinations left join row_labels
        on (combinations.crime_type, combinations.area, combinations.area_code, combinations.drop_reason)
        is not distinct from (row_labels.crime_type, row_labels.area, row_labels.area_code, row_labels.drop_reason)
)
select
    crime_type, area, area_code, drop_reason,
    matched.label_id is null as is_new,
    coalesce(
        matched.label_id,
        (select count(*) from row_labels) - 1
        + row_number() over (order by matched.label_id nulls first, crime_type, area, area_code, drop_reason)
    )::integer as label_id,
    min(first_date) filter (inside) as first_date,
    max(last_date) filter (inside) as last_date,
    coalesce(sum(count) filter (inside), 0) as count
from matched
group by crime_type, area, area_code, drop_reason, matched.label_id
