-- No rows: gives a column's untidy labels their tidy form.
update {rows} set "{name}" = tidied.label::varchar from tidied where {rows}."{name}" = tidied.text
