-- One row per leading topic of the fit that a run made or showed.
select
    topic_id, label, printf('%.1f%%', 100 * crime_share) as associated_share_of_crime,
    verdict as honesty_check
from topics
left join topic_honesty using (run_id)
where run_id = $run_id or run_id in (select fit_run_id from topic_updates where run_id = $run_id)
order by crime_share desc
limit 10
