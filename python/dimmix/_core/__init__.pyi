# The extension's names are all in its submodules, each with its stub in this folder.
