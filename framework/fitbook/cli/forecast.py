import fitbook
from fitbook.cli.study import Request, StudyCommand, carry_out


def _forecast(request: Request) -> None:
    """Backtest, refit on everything, and forecast steps 1 to --horizon past the end of the data."""
    algorithm, data = request.require()
    carry_out(request, algorithm.lower(), lambda **given: fitbook.forecast(algorithm, data, **given))


command = StudyCommand("forecast", _forecast, forecasts=True)
