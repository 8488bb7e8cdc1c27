-- One row if any text waits for its words to be counted.
select true from texts where not is_counted limit 1
