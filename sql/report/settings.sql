-- One row: what the dates mean, and the day on which weeks begin.
select dates_mean, week_start from count_settings
