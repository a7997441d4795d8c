from lifeloom.cli import main

main()
