-- One row per column of the corpus's matrix, in order.
select word from vocabulary order by position
