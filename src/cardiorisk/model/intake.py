from cardiorisk.cohort.options import ReadingOptions
from cardiorisk.cohort.patients import PatientReader
from cardiorisk.model.reading import new_intake


class Intake:
    def __init__(self, reader: PatientReader, options: ReadingOptions) -> None:
        self.read = new_intake(reader, options).read_table
