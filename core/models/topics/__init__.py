"""The joint model of news topics and crime counts. docs/topic-model.md has the equations."""

from crimecast.models.topics.chain import Chain, advance, start_chain
from crimecast.models.topics.combining import combine
from crimecast.models.topics.data import TopicData, prepare
from crimecast.models.topics.diagnostics import Convergence, convergence
from crimecast.models.topics.fitting import fit, next_stop, run_chains, sweeps_wanted
from crimecast.models.topics.fold_in import Nowcast, nowcast, topic_activity
from crimecast.models.topics.matching import match_topics
from crimecast.models.topics.result import TopicFit
from crimecast.models.topics.settings import MODELS, Settings
from crimecast.models.topics.storage import load_fit, resume_chain, save_chain, save_fit

__all__ = [
    "MODELS",
    "Chain",
    "Convergence",
    "Nowcast",
    "Settings",
    "TopicData",
    "TopicFit",
    "advance",
    "combine",
    "convergence",
    "fit",
    "load_fit",
    "match_topics",
    "next_stop",
    "nowcast",
    "prepare",
    "resume_chain",
    "run_chains",
    "save_chain",
    "save_fit",
    "start_chain",
    "sweeps_wanted",
    "topic_activity",
]
