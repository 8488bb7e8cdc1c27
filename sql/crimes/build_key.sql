-- One row, if counts were ever built: what they follow from.
select build_key from count_settings
