"""A published equation in words and tables."""

from cardiorisk.clinical.costs import Costs
from cardiorisk.clinical.equations.population import requirement_text
from cardiorisk.clinical.equations.schema import PublishedEquation
from cardiorisk.cohort.codebook import Column
from cardiorisk.model.description import (
    ModelDescription,
    PricedTest,
    field_description,
    recalibrations_sentence,
    shared_description,
)
from cardiorisk.model.published_specification import PublishedSpecification


def population_statement(specification: PublishedSpecification) -> str:
    text = f"A published equation for {specification.equation.population}."
    return text + recalibrations_sentence(specification)


def describe(specification: PublishedSpecification, name: str) -> ModelDescription:
    equation, columns = specification.equation, specification.codebook.columns
    labels = {test: each.label for test, each in (Costs().tests | equation.tests).items()}
    test_of = {each.name: each.field.test for each in columns if each.field}
    test_of |= {each: name for name, test in equation.tests.items() for each in test.inputs}
    return shared_description(specification, name) | {
        "setting": population_statement(specification),
        "published": equation.model_dump(mode="json"),
        "fields": [
            field_description(
                each,
                test_of[each.name] if test_of.get(each.name) in labels else None,
                _hint(equation, each),
            )
            for each in columns
        ],
        "tests": {
            test: PricedTest(label=labels[test], cost=None, can_be_advised=test in equation.tests)
            for test in dict.fromkeys([*_routine(labels, equation), *equation.tests])
            if test in test_of.values()
        },
    }


def _routine(labels: dict[str, str], equation: PublishedEquation) -> list[str]:
    return [test for test in labels if test not in equation.tests]


def _hint(equation: PublishedEquation, column: Column) -> str:
    sentences = [equation.hints.get(column.name, "")]
    if (limit := equation.limits.get(column.name)) and limit.one_of:
        others = [each for each in column.choices if each not in limit.one_of]
        sentences.append(f"If {' or '.join(others)}, the equation does not apply.")
    elif limit:
        sentences.append(f"It holds for {requirement_text(equation, column.name, limit)}.")
    return " ".join(filter(None, sentences))
