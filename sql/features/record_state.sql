-- One row: what sites and overlaps now reflect.
insert into feature_state values ($digest)
