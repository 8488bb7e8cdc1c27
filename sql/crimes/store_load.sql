-- One row: the load.
insert into loads
select
    $load_id, $source, $digest, $content, $loaded_at, $grain, $layout, $dates_mean, $vouched,
    $start, $end, exists (from staged_days where with_ids > 0),
    $centre_lat, $centre_lon, $reach_km, $points_seen, $notes
