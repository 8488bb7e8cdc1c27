-- One row per source whose entry has joined or left crimecast.toml.
update text_sources set in_use = not in_use
where in_use != list_contains($settings::varchar[], setting)
