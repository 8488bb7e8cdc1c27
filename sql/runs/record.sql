-- Adds one row for a run that has finished.
insert into runs values ($run_id, $command, $started_at, now(), $as_of, $version, $config)
