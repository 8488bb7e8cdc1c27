-- Removes the parts listed in `doomed`, and all that they hold.
delete from feature_observations where part_id in (from doomed);
delete from feature_coverage where part_id in (from doomed);
delete from feature_zones where part_id in (from doomed);
delete from feature_overlaps where part_id in (from doomed);
delete from feature_parts where part_id in (from doomed);
delete from feature_state;
drop table doomed;
