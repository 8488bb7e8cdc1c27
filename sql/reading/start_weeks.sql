-- No rows: dates each week by its first day, where the file gave its last.
update {rows} set occurred_on = occurred_on - 6
