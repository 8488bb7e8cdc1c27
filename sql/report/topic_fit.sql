-- One row at most: the latest topic fit, with the verdict of its honesty check.
select * from latest_topic_fit left join topic_honesty using (run_id)
