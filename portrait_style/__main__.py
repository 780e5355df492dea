from portrait_style.cli.app import main

main()
