-- One row per finding about the quality of the crime data.
select message from findings
