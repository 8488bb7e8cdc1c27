-- One row per distinct text in a column of numbers, with what it shows of the decimal mark.
create table {table} as
with texts as (
    select "{name}" as text, count(*) as uses from {rows} group by all
),
bare as (
    select *, regexp_replace(
        replace(text, '−', '-'), '[\s\x{{a0}}\x{{202f}}\x{{2009}}''’]', '', 'g'
    ) as digits
    from texts
),
fits as (
    select
        *,
        regexp_full_match(digits, $with_point) as fits_point,
        regexp_full_match(digits, $with_comma) as fits_comma
    from bare
)
select text, uses, digits, case
    when not regexp_matches(digits, '\d') then null
    when fits_point and fits_comma then case
        when contains(digits, '.') then 'either .'
        when contains(digits, ',') then 'either ,'
        else 'plain'
    end
    when fits_point then 'point'
    when fits_comma then 'comma'
end as spelling
from fits
