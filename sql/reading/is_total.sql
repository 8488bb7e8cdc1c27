-- Per row: whether its label marks a total of other rows. With no others, it is the subject.
{within} || '/' || {label} in (
    select subject || '/' || label
    from (
        select {within} as subject, {label} as label from source_rows
        where "date" is not null and "count" is not null group by all
    )
    qualify regexp_matches(label, $total)
        and bool_or(not regexp_matches(label, $total)) over (partition by subject)
)
