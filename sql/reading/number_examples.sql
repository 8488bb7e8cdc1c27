-- One row per spelling in a column of numbers, with an example: if it can be, one not ending 000.
select spelling, arg_min(digits, (suffix(digits, '000'), digits))
from {rows} where spelling is not null group by all
