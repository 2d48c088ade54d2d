from playtype.cli.main import main

main()
