-- One row per thing to know about the data's quality.
select kind, source, message, figures from findings order by kind, source, date, message
