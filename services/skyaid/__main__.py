from skyaid.cli import main

main()
