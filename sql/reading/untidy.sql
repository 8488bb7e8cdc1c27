-- One row: whether any value in a column is padded, or is a blank in disguise.
select bool_or(clean_cell(text) is distinct from text)
from (select "{name}" as text, count(*) as uses from {rows} group by all)
