-- One row per text whose words have just been stored.
update texts set is_counted = true
where not is_counted and text_id in (select unnest($text_ids::bigint[]))
