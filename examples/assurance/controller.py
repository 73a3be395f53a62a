"""The valve's controller, which latches the alarm and drives the motor."""

from dataclasses import dataclass


@dataclass
class Controller:
    alarm: bool = False

    def tick(self, leak: bool, opening: int) -> bool:
        """Returns whether the motor is to run."""
        self.alarm = self.alarm or leak
        return self.alarm and opening > 0
