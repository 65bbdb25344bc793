from fitbook.host.registry import Registry
from fitbook.testing import checks_for, parametrize_with_checks

BUILT_IN = [plugin.name for plugin in Registry().plugins if plugin.origin == "fitbook"]


@parametrize_with_checks(*BUILT_IN)
def test_contract(check):
    check()


def test_checks_follow_the_descriptor():
    def cases(name):
        return {check.case for check in checks_for(name)} - {""}

    forecasts = {"windows", "direct forecast", "recursive forecast"}
    assert cases("naive") == forecasts
    assert cases("lstm") == forecasts | {"windows, 3 classes", "windows, 2 classes"}
    assert cases("mlp") == forecasts | {"rows", "rows, 3 classes", "rows, 2 classes", "windows, 3 classes"}
    assert "learns" in {check.rule for check in checks_for("mlp")} - {check.rule for check in checks_for("naive")}
