"""The text of ``summary()``, and the findings that the report repeats."""
