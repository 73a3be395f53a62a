from controller import Controller


def test_alarm_latches() -> None:
    controller = Controller()
    assert not controller.tick(leak=False, opening=4)
    assert controller.tick(leak=True, opening=4)
    assert controller.tick(leak=False, opening=3)


def test_motor_stops_when_closed() -> None:
    assert not Controller().tick(leak=True, opening=0)
