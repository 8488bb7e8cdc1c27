-- One row per chosen text.
select text_id, body from texts where text_id in (select unnest($text_ids::bigint[]))
