"""What is simulated for a trained model: the user's engine.toml wins over the model's own."""

import logging

from jamscope.config.parser import as_table
from jamscope.model.gates import backbone_logits
from jamscope.model.model import Model

log = logging.getLogger(__name__)


def with_users_simulation(model: Model) -> Model:
    """With the user's `scenario`, `known` and `unknown`. Enrolled types stay known."""
    own = model.pipeline
    given = model.config.overrides(own.name).for_training
    enrolled = set(model.classes[backbone_logits(model.fitting).shape[1] :])
    known = given.get("known", own.known)
    missing = enrolled - {signal.name for signal in known}
    known += tuple(signal for signal in own.known if signal.name in missing)

    listed = given.get("unknown", own.unknown)
    known_names = enrolled | {signal.name for signal in known}
    unknown = tuple(signal for signal in listed if signal.name not in known_names)
    trained = known_names - enrolled
    if learnt := [signal.name for signal in listed if signal.name in trained]:
        log.warning("%s has learnt %s, so that is no unknown type", model.name, ", ".join(learnt))

    tested = model.using(scenario=given.get("scenario", own.scenario), known=known, unknown=unknown)
    before, after = as_table(own), as_table(tested.pipeline)
    if changed := [key for key in given if before[key] != after[key]]:
        log.info("simulating with the %s of %s", " and ".join(changed), model.config.path)
    return tested
