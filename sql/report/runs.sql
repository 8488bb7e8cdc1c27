-- One row per finished run, the newest first.
select run_id, command, started_at, finished_at, as_of from runs order by started_at desc, finished_at desc
