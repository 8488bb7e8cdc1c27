-- No rows: the settings and functions of a cursor that reads a file.
set enable_progress_bar = false;
set TimeZone = 'UTC';

create or replace temp macro clean_cell(cell) as
    case when not list_contains(getvariable('blanks'), lower(trim(cell, getvariable('padding'))))
        then trim(cell, getvariable('padding'))
    end;

-- Each later spelling is tried only on the cells that the earlier ones could not read.
create or replace temp macro read_degrees(cell) as coalesce(
    try_cast(cell as double),
    try_cast(regexp_replace(translate(cell, ',−', '.-'), '[\s\x{a0}°''NE]', '', 'g') as double),
    -try_cast(regexp_extract(replace(cell, ',', '.'), '^[\s(]*([\d.]+)[\s°]*[-)SW]\s*$', 1) as double)
);

create or replace temp macro date_piece(cell) as regexp_replace(clean_cell(cell), '[.,]0+$', '');

-- Times are cut to the quarter hour, on which every zone's midnight falls, to leave few to parse.
create or replace temp macro moment_text(cell) as case
    when contains(cell, ':') then regexp_replace(
        cell,
        '(^|[ T])(\d\d?):\d\d(:\d\d([.,]\d+)?)?',
        '\1\2:' || ['00', '15', '30', '45'][
            coalesce(try_cast(substr(cell, strpos(cell, ':') + 1, 2) as utinyint), 0) % 60 // 15 + 1
        ]
    )
    when strlen(cell) = 13 and try_cast(cell as bigint) > 0
        then (cell::bigint // 900000 * 900000)::varchar
    else cell
end;

-- For a date followed by a time. With no zone the time cannot change the day, so it goes.
create or replace temp macro day_text(cell) as case
    when strpos(cell, ':') > 8 and cell not like '%:%-%' and not contains(cell, '+')
        and (suffix(cell, 'M') or ascii(right(cell, 1)) < 58)
        then left(cell, strpos(cell, ':') - 3)
    else moment_text(cell)
end;
