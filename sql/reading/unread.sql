-- One row: how many cells were read, how many that look like values were not, and an example.
-- Words, zeros and withheld figures such as <5 say that a value is unknown: they are no misreading.
with judged as (
    select *, regexp_matches(unread, '^[^<>≤]*[1-9]') as is_misread from {rows}
)
select
    coalesce(sum(uses) filter (value is not null), 0),
    coalesce(sum(uses) filter (is_misread), 0),
    arg_max(unread, (is_misread, uses, unread)) filter (unread is not null)
from judged
