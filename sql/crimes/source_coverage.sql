-- One row per source that counts now, with its first and last covered day.
select source, kind, first_day, last_day, provisional_days, loaded_at
from source_coverage
order by source
