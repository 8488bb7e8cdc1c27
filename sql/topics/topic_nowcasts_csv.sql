-- One row per period and area that has news but no whole count yet, with how far to trust it.
select date, area as region, articles, mean, q025, q10, q50, q90, q975, verdict
from latest_topic_nowcasts as nowcasts
join topic_honesty on topic_honesty.run_id = nowcasts.fit_run_id
order by date, area
