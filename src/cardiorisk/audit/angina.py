"""The first stage, under the name by which the list of stages calls it."""

from cardiorisk.audit.derived import add_derived_columns

count_criteria = add_derived_columns
