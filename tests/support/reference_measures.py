"""The measures of ir_measures, which the tests take as a reference."""

import ir_measures


def ir_measure(name):
    """Its names are Python expressions. Its own parser uses classes that Python 3.14 removed."""
    return eval(name, dict(ir_measures.measures.registry))
