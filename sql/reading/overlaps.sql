-- One row: whether most rows of one part fall on dates that another has.
select avg((occurred_on in (select occurred_on from {rows} where drop_reason is null))::int) > 0.5
from {more} where drop_reason is null
