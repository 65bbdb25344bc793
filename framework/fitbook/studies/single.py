"""One whole run or forecast, here or as a worker's task."""

from __future__ import annotations

import time
from dataclasses import replace

import pandas as pd

from fitbook.data.table import Table
from fitbook.host.training import Monitor
from fitbook.job import Job
from fitbook.studies.forecast import forecast_study
from fitbook.studies.run import Finished, run_study
from fitbook.studies.study import Study


def finish(study: Study, monitor: Monitor, job: Job) -> Finished:
    return (forecast_study if job.forecasts else run_study)(study, job, monitor)


def finish_as_task(study: Study, monitor: Monitor, job: Job) -> Finished:
    """It starts no workers of its own, and sends back none of what the caller has. `with_inputs` puts that back."""
    started = time.perf_counter()
    outcome, model = finish(study, monitor, job.replace_values(jobs=1, scheduler=None))
    seconds = {**outcome.seconds, "total": time.perf_counter() - started}
    return Finished(replace(outcome, table=Table(pd.DataFrame()), future_input=None, seconds=seconds), model)


def with_inputs(finished: Finished, study: Study) -> Finished:
    finished.model.registry = study.registry
    inputs = {"table": study.table, "future_input": study.future_input, "plugin_files": study.registry.files}
    return finished._replace(outcome=replace(finished.outcome, **inputs))  # type: ignore[arg-type]
