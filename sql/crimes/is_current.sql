-- One row if the source has this load, and no later load has touched its window.
select 1
from loads as same
where source = $source and digest = $digest
    and (not vouched or (start_date = $start and end_date = $end))
    and not exists (
        from loads as later
        where later.source = same.source and later.load_id > same.load_id and (
            not same.vouched
            or (later.start_date < same.end_date and later.end_date > same.start_date)
        )
    )
limit 1
