from dimmix.cli import main

main()
