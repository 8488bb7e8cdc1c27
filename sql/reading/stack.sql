-- One row per cell of a wide table. Empty rows, footers and repeats of the header hold no cells.
select * exclude (cells), unnest($headings) as heading, unnest(cells) as cell
from (select {values} from ({scan}))
where trim(array_to_string(cells, '')) <> '' and cells is distinct from $headings
