-- One row: when the last briefing was made, or else when any command last finished. Null if none has.
select coalesce(max(finished_at) filter (command = 'run'), max(finished_at)) from runs
