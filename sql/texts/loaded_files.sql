-- One row per file of articles that has been read.
select source, setting, digest from text_sources where digest is not null
