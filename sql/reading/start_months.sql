-- No rows: dates each month by its first day.
update {rows} set occurred_on = date_trunc('month', occurred_on)
