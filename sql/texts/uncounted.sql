-- One row per batch of texts that wait to be counted, each of about $characters characters.
select list(text_id)
from (
    select text_id, sum(length(body)) over (order by rowid) // $characters as batch
    from texts
    where not is_counted
)
group by batch
order by batch
