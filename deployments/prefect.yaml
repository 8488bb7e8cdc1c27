# For a team's own Prefect server. Install crimecast where a process worker runs, then:
#
#   export CRIMECAST_PROJECT=/srv/crimecast/city CRIMECAST_TIMEZONE=America/Chicago
#   prefect work-pool create crimecast --type process
#   prefect --no-prompt deploy --all --prefect-file prefect.yaml
#   prefect worker start --pool crimecast
name: crimecast
pull: []  # the flows are installed with the package

definitions:
  common: &common
    work_pool: {name: crimecast}
    parameters: {project: "{{ $CRIMECAST_PROJECT }}"}

deployments:
  - <<: *common
    name: daily-refresh
    entrypoint: crimecast.flows.run.run
    schedules: [{cron: "0 6 * * *", timezone: "{{ $CRIMECAST_TIMEZONE }}"}]
  - <<: *common
    name: weekly-evaluation
    entrypoint: crimecast.flows.evaluate.evaluate
    schedules: [{cron: "0 5 * * 1", timezone: "{{ $CRIMECAST_TIMEZONE }}"}]
  - <<: *common
    name: monthly-topics
    entrypoint: crimecast.flows.topics.topics
    schedules: [{cron: "0 3 2 * *", timezone: "{{ $CRIMECAST_TIMEZONE }}"}]
  - <<: *common
    name: backfill
    entrypoint: crimecast.flows.backfill.backfill
