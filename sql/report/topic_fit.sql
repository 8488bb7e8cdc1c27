-- One row at most: the latest topic fit, with the verdicts of its checks.
select fit.*, honesty.verdict, honesty.sentence, nowcast.sentence as nowcast_sentence
from latest_topic_fit as fit
left join topic_honesty as honesty using (run_id)
left join topic_nowcast_checks as nowcast using (run_id)
