from jamscope.cli.app import main

main()
