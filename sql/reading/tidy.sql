-- No rows: trims a column's padded values, and makes its disguised blanks null.
update {rows} set "{name}" = tidied.value
from (
    select text, clean_cell(text) as value
    from (select "{name}" as text, count(*) as uses from {rows} group by all)
) as tidied
where {rows}."{name}" = tidied.text and tidied.value is distinct from tidied.text
