"""Prints the value that Storm gives a property of a JANI model: storm.py FILE PROPERTY CONSTANTS."""

import sys

import stormpy  # type: ignore[import-not-found,import-untyped,unused-ignore]


def main(path: str, name: str, constants: str) -> None:
    model, properties = stormpy.parse_jani_model(path)
    wanted = [each for each in properties if each.get_name() == name]
    model, wanted = stormpy.instantiate_constants(model, constants, wanted)
    built = stormpy.build_model(model, wanted)
    if not built.initial_states:
        sys.exit("there is no initial state")
    print(stormpy.model_checking(built, wanted[0]).get_value(built.initial_states[0]))


if __name__ == "__main__":
    main(*sys.argv[1:])
