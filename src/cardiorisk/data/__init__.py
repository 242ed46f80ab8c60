"""The public files that ship with cardiorisk."""
