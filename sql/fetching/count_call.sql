-- One row: the day's calls on a key, this one included.
insert into service_calls values ($key_variable, $day, 1)
on conflict do update set calls = calls + 1
returning calls
