-- One row at most: the axes of the fit to show, and the spread of its nowcast's errors.
select
    run_id, period, week_start, first_date, last_date, vocabulary, areas,
    coalesce(base_dispersion, 0), coalesce(dispersion_per_period, 0)
from latest_topic_fit join topic_axes using (run_id) left join topic_nowcast_checks using (run_id)
