-- One row at most: the axes of the fit to show.
select run_id, period, week_start, first_date, last_date, vocabulary, areas
from latest_topic_fit join topic_axes using (run_id)
