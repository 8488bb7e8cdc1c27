-- One row per distinct text in a column of numbers, with its value or else the text as unread.
create table {table} as
with numbers as (
    select text, uses, try_cast(case
        when spelling = 'comma' or (spelling like 'either%' and $mark = ',')
            then replace(replace(digits, '.', ''), ',', '.')
        when spelling is not null then replace(digits, ',', '')
    end as double) as number
    from {rows}
)
select
    text,
    uses,
    case when isfinite(number) and not ($whole and number <> round(number)) then number end as value,
    case when value is null then clean_cell(text) end as unread
from numbers
