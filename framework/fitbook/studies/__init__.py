"""Run, forecast, compare, tune and predict, all over one side-effect-free `fit`."""
