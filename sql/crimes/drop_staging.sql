-- Frees what a load staged.
drop view storable_rows;
drop view staged_rows;
drop table staged_days;
drop table staged_labels;
