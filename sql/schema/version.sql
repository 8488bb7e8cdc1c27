-- One row: the format of this warehouse.
select max(version) from schema_versions
