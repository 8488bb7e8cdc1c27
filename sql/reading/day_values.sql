-- One row per distinct text in a column of dates. Day 1 is 0001-01-01, and day 0 is no date.
create table {table} as
select
    text::varchar as text,
    case when day > 0 then date '0001-01-01' + (day - 1) end as value,
    case when day = 0 then clean_cell(text::varchar) end as unread,
    uses
from parsed_days
