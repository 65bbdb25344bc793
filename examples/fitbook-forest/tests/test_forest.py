from fitbook.testing import parametrize_with_checks


@parametrize_with_checks("forest")
def test_contract(check):
    check()
