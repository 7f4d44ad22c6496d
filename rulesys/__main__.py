from rulesys.cli import main

main()
