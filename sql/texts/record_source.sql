-- One row: the source that was just loaded.
insert or replace into text_sources by name
select $source as source, $setting as setting, true as in_use, $digest as digest,
    $load_number as load_number, $rows_dropped as rows_dropped
