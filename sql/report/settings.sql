-- One row: what the dates mean, and the day on which weeks begin.
select
    -- "Occurred" is only what a table of counts is taken to mean when it does not say.
    if(dates_mean = 'occurred' and (select bool_and(layout = 'counts') from loads), 'unstated', dates_mean)
        as dates_mean,
    week_start
from count_settings
