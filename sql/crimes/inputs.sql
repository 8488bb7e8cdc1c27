-- One row per fact that the counts rest on, with its date as days since 1970.
select signature, date - date '1970-01-01' from count_inputs
