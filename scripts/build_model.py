"""Refit the built-in model. Run it after any change to `recommended` or to a field's prior."""

import cardiorisk as cr
from cardiorisk.model.trained import UCI_FILE

if __name__ == "__main__":
    cr.study("uci", ["recommended"], repeats=5).model.save(UCI_FILE)
