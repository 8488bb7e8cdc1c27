-- Adds one row for a migration just applied.
insert into schema_versions values ($version, now())
