-- Adds one row per note.
insert into run_notes
select $run_id, position, note from unnest($notes::varchar[]) with ordinality as notes (note, position)
