"""The public UCI patients. No other part of the audit knows them."""
