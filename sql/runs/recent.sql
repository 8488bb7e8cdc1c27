-- One row per recent run, the latest first.
select run_id, command, finished_at, as_of from runs order by finished_at desc limit 5
