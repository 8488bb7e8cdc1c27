-- One row if this database is a warehouse, none if it is new.
select 1 from duckdb_tables() where table_name = 'schema_versions'
