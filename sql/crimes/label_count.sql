-- One row: how many combinations of words are stored.
select count(*) from row_labels
