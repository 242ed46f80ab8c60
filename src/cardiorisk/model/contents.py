from cardiorisk.model.specification import Recalibration as Recalibration
