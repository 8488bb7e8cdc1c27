-- One row per text not seen before.
insert into texts
select text_id, arg_min(body, position), false
from arrivals anti join texts using (text_id)
group by text_id
