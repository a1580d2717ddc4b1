"""One command a module, named after it. Each imports what is heavy only when it runs."""
