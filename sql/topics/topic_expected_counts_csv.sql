-- One row per period and area of the fit to show.
select date, area as region, observed, expected
from topic_expected_counts semi join latest_topic_fit using (run_id)
order by date, area
