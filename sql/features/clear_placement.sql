-- Empties the tables that are worked out from the parts and the regions.
delete from feature_sites;
delete from feature_overlaps;
delete from feature_state;
