-- One row: the first id that no topic has ever had.
select coalesce(max(topic_id), 0) + 1 from topics
