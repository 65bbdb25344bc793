import fitbook
from fitbook.cli.study import Request, StudyCommand, carry_out


def _run(request: Request) -> None:
    """Train, score and export one model. `fitbook run ALGORITHM --help` adds that algorithm's own flags."""
    algorithm, data = request.require()
    carry_out(request, algorithm.lower(), lambda **given: fitbook.run(algorithm, data, **given))


command = StudyCommand("run", _run, forecasts=False)
