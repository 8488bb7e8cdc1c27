-- No rows: sets aside the rows of one label.
update {rows} set drop_reason = 'total of other rows' where {label} = $total
