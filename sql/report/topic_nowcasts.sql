-- One row per period and area of the newest nowcast.
select date, area, articles, mean, q025, q10, q90, q975
from latest_topic_nowcasts
order by date, area
