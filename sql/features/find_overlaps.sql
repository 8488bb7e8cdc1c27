-- One row per run of days on which a part loses a feature, in an area, to another that holds the
-- same. The part whose coverage ends later wins, then the one loaded later.
insert into feature_overlaps
with runs as (
    select part_id, family, start_date, end_date,
        (coalesce(max(end_date) over (partition by part_id), date '0001-01-01'), part_id) as rank
    from feature_coverage
    join feature_parts using (part_id)
    where list_contains($sources::varchar[], source)
),
contests as (
    select distinct loser.part_id as loser_id, winner.part_id as winner_id,
        winner.start_date, winner.end_date
    from runs as loser
    join runs as winner on winner.family = loser.family and winner.rank > loser.rank
    where coalesce(winner.start_date < loser.end_date and loser.start_date < winner.end_date, true)
),
held as (
    select distinct part_id, feature, coalesce(lower(area), '') as area
    from feature_observations
    where part_id in (select loser_id from contests union select winner_id from contests)
),
-- A part that names no areas at all speaks for every area.
holdings as (
    select part_id, feature,
        case when bool_or(area != '') over (partition by part_id) then area end as area
    from held
)
select distinct loser_id, lost.feature, lost.area, start_date, end_date
from contests
join holdings as lost on lost.part_id = loser_id
join holdings as won on won.part_id = winner_id and won.feature = lost.feature
where coalesce(won.area = lost.area, true)
