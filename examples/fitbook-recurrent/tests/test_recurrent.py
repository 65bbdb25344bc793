from fitbook.testing import parametrize_with_checks


@parametrize_with_checks("gru", "bilstm")
def test_contract(check):
    check()
